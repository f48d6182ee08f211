// Builds a composition with the camera and points of a clip solved by lktrack.
// In After Effects, choose File > Scripts > Run Script File.

(function () {
  // A key is frame, x, y, z, the three angles of the orientation, zoom.
  // A point is track id, x, y, z.
  var data = {};

  function transform(layer, name) {
    return layer.property("ADBE Transform Group").property(name);
  }

  function addComposition() {
    var frames = data.lastFrame - data.firstFrame + 1;
    var comp = app.project.items.addComp(
      data.name, data.width, data.height, data.pixelAspect, frames / data.fps, data.fps);
    // Versions before 17.1 have only the time, which can be rounded to the frame before.
    if (comp.displayStartFrame === undefined) {
      comp.displayStartTime = (data.firstFrame + 0.001) / data.fps;
    } else {
      comp.displayStartFrame = data.firstFrame;
    }
    comp.comment = "lktrack: one unit of the solve is " + data.pixelsPerUnit + " pixels";
    return comp;
  }

  function addPoints(comp) {
    for (var i = 0; i < data.points.length; i++) {
      var layer = comp.layers.addNull();
      layer.name = "track " + data.points[i][0];
      layer.threeDLayer = true;
      transform(layer, "ADBE Position").setValue(data.points[i].slice(1));
    }
  }

  function addCamera(comp) {
    var times = [], positions = [], orientations = [], zooms = [];
    for (var i = 0; i < data.keys.length; i++) {
      var key = data.keys[i];
      times.push((key[0] - data.firstFrame) * comp.frameDuration);
      positions.push(key.slice(1, 4));
      orientations.push(key.slice(4, 7));
      zooms.push(key[7]);
    }
    var camera = comp.layers.addCamera("lktrack camera", [data.width / 2, data.height / 2]);
    camera.autoOrient = AutoOrientType.NO_AUTO_ORIENT;
    transform(camera, "ADBE Position").setValuesAtTimes(times, positions);
    transform(camera, "ADBE Orientation").setValuesAtTimes(times, orientations);
    var lens = camera.property("ADBE Camera Options Group");
    lens.property("ADBE Camera Zoom").setValuesAtTimes(times, zooms);
    lens.property("ADBE Camera Depth of Field").setValue(0);
  }

  app.beginUndoGroup("lktrack camera");
  var comp = addComposition();
  addPoints(comp);
  addCamera(comp);
  comp.openInViewer();
  app.endUndoGroup();
})();
