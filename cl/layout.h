// What the host and the kernels share. Both compile this file; lib/tracking/layout.hpp names the vector
// types.

enum {
  PIXEL_UNIT = 16,  // Pyramids hold gray levels in sixteenths.
  UNCERTAINTY_UNIT = 1024,
  MAX_LEVELS = 64,
  MAX_GAP = 4,                 // Frames that a track may skip.
  PYRAMID_RING = MAX_GAP + 2,  // Pyramids kept, so that a skipping track still has the one it was seen in.
  PATCH_SIDE = 16,
  PATCH_AREA = PATCH_SIDE * PATCH_SIDE,
  NEIGHBOURS = 32,  // Slots come in multiples of this.
  DESCRIPTOR_BITS = 256,
  DESCRIPTOR_PERIOD = 4,  // Observations between two looks at whether a descriptor still holds.
  TILE_WIDTH = 58,        // Of the corner search: 64 less its apron.
  MAX_TILE_HEIGHT = 16,
  SHIFT_STEPS = 25,  // Along each axis of the search for a global shift.
  CHART_MARGIN = 12,  // Degrees that a chart reaches past its core, for a patch and one frame's motion.
  EPIPOLAR_CELLS = 32,  // Along each side of the picture.
  SWAP_PROBE_PERIOD = 8,  // One slot in so many also searches as if the two clips were swapped.
};

// The values of lktrack::TrackEnd.
enum {
  END_NONE,
  END_LEFT_IMAGE,
  END_MASKED,
  END_LOW_TEXTURE,
  END_LOST,
  END_OCCLUDED,
  END_DEPTH_EDGE,
  END_SLID,
  END_CUT
};

enum {
  SLOT_FREE,
  SLOT_WAITING,  // A seed before its frame.
  SLOT_NEW,      // A corner chosen in this frame.
  SLOT_SEEN,
  SLOT_FOUND,  // Seen again after a gap, if there is room for it.
  SLOT_MISSING,
  SLOT_BAD_CORNER,  // An ended track that still marks its corner as a bad one.
};

// NOLINTBEGIN(modernize-use-using): OpenCL C has only typedef.

typedef struct {
  int origin;  // Of pixel (0, 0), within one pyramid.
  int stride;
  int width;
  int height;
  float scale;  // Level coordinates are frame coordinates times this.
} Level;

// Fixed for a clip.
typedef struct {
  Level levels[MAX_LEVELS];
  int pyramid_size;
  int padding;
  int lk_levels;
  int patch_level;
  int corner_level;
  int descriptor_level;
  int thumbnail_level;
  int affine;
  int window;
  int max_iterations;
  float epsilon;  // Negative if only the iterations count.
  float min_eigenvalue;
  float spacing;  // Between the samples of a seed's patch, in pixels; it grows with the frame.
  int seeds;      // They own the first slots.
  int slots;
  int max_features;  // 0 without corner detection.
  int cell;          // The side of a grid cell, in pixels of the corner level.
  int columns;
  int rows;
  int crowd_radius;  // In cells.
  int descriptors;
  int right_level;  // The coarsest of the right picture's pyramid, and 0 without one.
} Settings;

// One frame's parameters.
typedef struct {
  float4 picture;  // Left, top, right and bottom pixel, without letterbox bars.
  long index;
  int ring;    // Its pyramid's place in the ring.
  int masked;  // It has a mask.
  int first_record;
} Step;

typedef struct {
  float4 warp;       // From patch to image, where it was last seen.
  float4 warp_rate;  // The warp's expected change in one frame, less the identity.
  float2 seen;       // Where it was last seen.
  float2 position;   // The same, or where a missing track is thought to be.
  float2 velocity;
  long start;  // A seed's frame.
  uint descriptor[DESCRIPTOR_BITS / 32];
  uint id;
  int state;
  int age;      // Observations after the first.
  int missed;   // Frames since it was last seen.
  int doubt;    // Why it is missing.
  int end;      // Why the slot's track ended in this frame.
  int renew;    // Its reference patch is due.
  int guessed;  // Its velocity is the caller's estimate.
  float error;
  float correlation;
  float drift;  // The variance that renewals have added, in samples².
} Track;

// A track's stored look. The weights sum to 1, and gradients are for one sample's spacing.
typedef struct {
  float value[PATCH_AREA];
  float weight[PATCH_AREA];
  float dx[PATCH_AREA];
  float dy[PATCH_AREA];
  float hessian[31];  // The lower triangle of 6×6, and padding.
  float energy;       // The mean squared gradient.
} Reference;

// Where a track may be in the current frame, and the evidence for it.
typedef struct {
  float4 warp;
  float4 covariance;  // Of the position, in pixels².
  float2 position;
  float2 flow;
  float correlation;
  float residual;     // RMS, in gray levels.
  float misfit;       // The residual over what noise and resampling explain.
  float core_shift;   // How far the patch's centre alone would move, in samples.
  float uncertainty;  // Of the position along its weakest direction, in samples.
  int failure;        // END_NONE for a usable match.
} Match;

// Counts over the tracks. Integer atomics keep them independent of the order of work.
typedef struct {
  int attempted;  // Tracks seen in the frame before.
  int matched;    // Those of them that the first pass matched.
  int rescued;    // Those that their neighbours' flow then helped.
  int seen;
  int found;
  int missing;
  uint best_shift;  // Correlation, then the shift's index.
  int disturbed;    // The frame before lost most of its tracks.
  uint next_id;
  int cut;
  int uncertainty;  // Summed over the matched tracks, in UNCERTAINTY_UNIT.
} FrameCounts;

enum { RECORD_OBSERVED = 1, RECORD_DESCRIBED = 2, RECORD_CUT = 4 };

// What the host reads of one slot in one frame.
typedef struct {
  uint id;
  float x;
  float y;
  float error;
  float brightness;  // The mean and standard deviation of the picture around it, in gray levels.
  float contrast;
  float right_x;  // In the right picture, or 0 if it is not found there.
  float right_y;
  ushort flags;
  uchar end;    // Of the track that held the slot before this frame.
  uchar doubt;  // Why the track is missing, if it is.
  uint descriptor[DESCRIPTOR_BITS / 32];
} Record;

// For each corner of a grid on the left picture, where the right one shows a point at infinity, at twice the
// nearest depth, and at the nearest depth. The second half holds for swapped clips.
typedef struct {
  float2 nodes[2][EPIPOLAR_CELLS + 1][EPIPOLAR_CELLS + 1][3];
} EpipolarTable;

// A track's last match in the right picture.
typedef struct {
  float4 warp;  // From the left picture to the right.
  float2 position;
  float2 disparity;  // That position less the left one.
  float2 disparity_rate;
  uint id;
  int frames_ago;  // 0 if there is none to go on from.
} RightMatch;

// A 360° frame is tracked in two charts, one above the other. See sphere.cl.
typedef struct {
  float2 per_radian;  // Pixels, of the frame and of a chart.
  int frame_width;
  int frame_height;
} Charts;

// The pixel pairs that a descriptor compares, within the unit disc.
typedef struct {
  float ax[DESCRIPTOR_BITS];
  float ay[DESCRIPTOR_BITS];
  float bx[DESCRIPTOR_BITS];
  float by[DESCRIPTOR_BITS];
  float trend[DESCRIPTOR_BITS];  // The usual a − b in a patch of unit slope.
} DescriptorPattern;

// NOLINTEND(modernize-use-using)
