// The decisions' thresholds, chosen on rendered and real clips. A sample is one step of a reference patch.

// Correlation between a reference patch and the frame.
#define MIN_CORRELATION 0.7f      // For any match.
#define FADED_CORRELATION 0.8f    // Two frames below it renew the reference.
#define ANCHOR_CORRELATION 0.85f  // To guide other tracks.
#define LONE_CORRELATION 0.9f     // For a match that no neighbours agree with.
#define STRONG_CORRELATION 0.95f  // For such a match after a gap.

// How far the entries of a warp may differ from the prediction: one standard deviation.
#define FIRST_SLACK 0.06f
#define SLACK 0.03f
#define SLACK_PER_PIXEL 0.001f  // Of motion.
#define MAX_STRETCH 1.5f        // Past it, the reference is renewed.

// Gates.
#define BACKWARD_LIMIT 1.0f    // Pixels.
#define MIN_SUPPORT 4.0f       // Neighbours that move alike, which make the backward check needless.
#define MAX_MISFIT_RATIO 3.0f  // To the neighbours' misfit, or to CLEAN_MISFIT.
#define CLEAN_MISFIT 0.5f
#define MAX_CORE_SHIFT 0.35f  // Samples, as are the next five.
#define MAX_CORNER_UNCERTAINTY 0.5f
#define MAX_SEED_UNCERTAINTY 0.8f
#define ERROR_BUDGET 0.13f  // For a corner, while the frame's mean is under CLEAN_UNCERTAINTY.
#define CLEAN_UNCERTAINTY 0.06f
#define ERROR_PER_ASPECT 0.24f
#define CORNER_GAP 2     // Frames that a corner may skip while the others are fine.
#define BAD_CORNER_FRAMES 30  // For which a bad corner is avoided.

// Repeating patterns.
#define STILL_FLOW 2.0f  // Pixels, as is the next.
#define LEAP_FLOW 4.0f
#define LEAP_MARGIN 0.5f  // A leap must leave less than this share of the mismatch of standing still.
#define MAX_STILL_UNCERTAINTY 0.25f  // Samples. A line fits anywhere along itself, which shows nothing.

// Corners.
#define MIN_SCORE 0.6f     // (Gray levels a pixel)². Rounding and compression make weaker ones.
#define REFILL_PERCENT 95  // Of max_features, under which corners are searched for.

// Penalties on a corner's priority, in doublings.
#define CROWD_PENALTY 2.5f  // For each doubling of the tracks around it.
#define BAD_CORNER_PENALTY 8.0f
#define LEAVING_PENALTY 6.0f

// A cut: so few tracks survive, and no shift makes the thumbnails agree better than this.
#define CUT_PERCENT 8
#define PLAIN_CUT_PERCENT 25  // Plain LK keeps more false matches.
#define CUT_CORRELATION 0.7f
