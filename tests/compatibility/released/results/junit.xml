<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="truth.tum" tests="5" failures="0" errors="0">
    <testcase classname="truth.tum" name="min-posed"><system-out>--min-posed is 0.9, and the result is 1</system-out></testcase>
    <testcase classname="truth.tum" name="max-ate"><system-out>--max-ate is 0.00321826, and the result is 0.000506296</system-out></testcase>
    <testcase classname="truth.tum" name="max-rpe"><system-out>--max-rpe is 1, and the result is 0.000705244</system-out></testcase>
    <testcase classname="truth.tum" name="max-rotation"><system-out>--max-rotation is 180, and the result is 0.764405</system-out></testcase>
    <testcase classname="truth.tum" name="max-orientation"><system-out>--max-orientation is 5, and the result is 0.0109398</system-out></testcase>
  </testsuite>
</testsuites>
