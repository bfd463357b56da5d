"""Every tuned number of the detector, with its reason. docs/detector.md shows them on a plot.

Sizes are changes in ln R: 0.1 is 10 %, and 0.7 halves the resistance. Times are in seconds.
"""

from elba_core.compat import const
from elba_core.fixed import ONE

_MINUTE = const(60)
_HOUR = const(3600)
_DAY = const(86400)


def _ln(size: float, per_s: int = 1) -> int:
    """Rounding to four decimals first gives the same number with the chip's single-precision floats."""
    return round(size * 10_000) * (ONE // 10_000) // per_s


def _ms(seconds: float) -> int:
    return round(seconds * 1000)


def _q8(ratio: float) -> int:
    return round(ratio * 256)


# Readings

TICK_MS = _ms(4.9)  # the fast reference and the noise are updated about every 5 s ...
EARLY_TICK_MS = _ms(1.9)  # ... but warm-up needs watching more closely
REVIEW_S = 30  # everything else takes minutes to change
MEDIAN_MS = _ms(3)  # readings this close pass a median of three; slower ones cannot afford to wait for it
SMOOTHING_MS = _ms(1.2)  # takes off noise, and is quicker than any sensor
VOC_SCALE = 2  # everyday air moves a VOC sensor twice as far, so its set point, margins and rates are doubled

# Faults

FAULT_MS = _ms(2)  # one bad reading is not worth a fault
SILENT_WAITS = 4  # a channel is silent after this many of its usual waits
SLOWEST_PERIOD_S = 150  # of any heater cycle in use: the MQ-7's
FROZEN_S = 10 * _MINUTE  # a noisy channel never rests for this long
NEVER_MOVED_S = 60  # a sensor that has just been switched on always moves within this time
NOISY_ZIGZAGS = 4  # so many zigzags show noise; a coarse converter only toggles, and may rest for hours
FINE_STEPS = 500  # nor does a device's converter that tells one part in so many rest for long
COLD = _ln(2.7)  # 15 times the usual air: no window cleans the air so much, and a dead heater gives 30
COLD_BEYOND_RANGE = _ln(0.7)  # the same from the top of the data sheet's range, while the air is unknown
RETURN_S = 30  # after a fault the heater may be coming up again, so the channel does not vote yet

# Warm-up

LEARNING_S = 270  # the first start is ready within five minutes, when an MQ has stopped sinking
PLUNGE_S = 60  # an MQ starts high, and has come down by then
READY_S = 90  # a start with stored air waits for little more than that
HEATING_S = 15  # for this long the heater is coming up, and the reading may do anything
WATCH_S = 8  # so may the first readings, if they come later than that
SPEED_S = 4  # the level's speed is taken over this
PACE_SPEEDS = 2  # warm-up only slows down, so it explains at most this times the lowest speed so far
PLUNGE_SLOWS_S = 25  # a plunge slows at least this fast, and gas that keeps the level falling does not
CLIMB_SLOWS_S = 70  # the same for a climb
SINKING = _ln(0.12, _MINUTE)  # in the first minutes an MQ or TGS may sink this fast, even after a pause
CLIMBING = _ln(0.3, _MINUTE)  # and climb this fast
SETTLING = _ln(0.09)  # it then settles by this over its age, in a second ...
SETTLING_S = 15 * _MINUTE  # ... up to this age
COLD_START = _ln(2.2)  # a BME68x or SGP starts this far below the usual air ...
COLD_START_HALF_LIFE_S = 42
SLOW_START = _ln(0.4)  # ... and an MQ or TGS sinks this far below it, and climbs back slowly
SLOW_START_HALF_LIFE_S = 10 * _MINUTE
WARM_S = _HOUR  # after this, nothing is put down to the start
SWITCHED_OFF_S = 10 * _MINUTE  # in a longer pause the heater may have been off

# Climate

PER_RH_PCT = _ln(0.0075)  # a typical sensor's fall, by the data sheets
PER_DEGREE = _ln(0.015)
CLIMATE_SLEW = _ln(0.01, 1)  # a doorway changes the climate no faster than this; a hygrometer's glitch does
CLIMATE_LAG_S = 8  # the element feels it later than the hygrometer does
MOST_EXCUSED = _ln(0.5)  # so that a broken hygrometer cannot hide gas
DRY_SHARE = 4  # a rise in drier air is corrected by a quarter, so a wrong correction hardly makes a fall
CLIMATE_RECENT_S = 30  # sensors differ by half in their slopes, so a change this recent is doubted in full
CLIMATE_NOISE = _ln(0.002)  # the hygrometer's own noise is no change
CLIMATE_PAST_S = _HOUR  # a change this recent widens the margin of a standing trace ...
CLIMATE_PAST_Q8 = _q8(0.75)  # ... by this share of it

# Gas

SET_POINT = _ln(0.7)  # about 100 ppm of methane, far below 10 % LEL, and twice what everyday air does
SET_POINT_JITTERS = 10  # a very noisy channel must be past it by so many times its jitter ...
SET_POINT_SLACK = _ln(0.2)  # ... less this, so that ordinary noise and draughts leave it where it is
CONFIRM_MS = _ms(2.5)  # a supply that collapses reads low for a few readings; gas stays
SLOW_READING_MS = _ms(8)  # a reading that stands for this long needs no second one
RELEASE_Q8 = _q8(0.8)  # of the set point; the alarm ends there, so that it does not stutter
RAIL_Q8 = _q8(0.25)  # of the set point; a reading that rails after such a fall was driven there by gas
USUAL_RATE = _ln(0.12, _DAY)  # sensors drift no faster, and a leak that takes three days is five times faster
BURN_IN = _ln(0.1)  # the usual air may rise by this over its age, in a second: a new start climbs for hours
RECENT_S = 8 * _MINUTE  # a fall by the set point within about this time is gas, from wherever it began
RECENT_SHARE = 8  # but at most this share of the channel's age, to keep up with the climb after a start
RECENT_RATE = _ln(0.15, _HOUR)  # cleaner air than usual is forgotten this fast in an alarm, so that it ends

# Plumes

FAST_S = 16  # the fast reference: longer than a sensor takes to answer, shorter than a draught
HOLD_S = 3 * _MINUTE  # it stands still in a plume for this long; after that the background answers
LINGER_MS = _ms(4)  # a plume outlasts its vote by this, so that it does not flicker
WANDER = _ln(0.2, _HOUR)  # how fast clean air may move while nobody reads the sensor
LIMIT_DEVIATIONS = (13, 9, 7)  # at low, normal and high sensitivity: real air has long tails
LIMIT_STEPS = 3  # a coarse converter jumps by one step, and often by two
LEAST_LIMIT = _ln(0.005)
LEAST_RISE = _ln(0.03)  # on top of the limit, before a rise is an oxidiser: draughts make many small ones
DEVIATION_S = 7 * _MINUTE  # the mean deviation is taken over this, or over a third of the channel's age
DEVIATION_READINGS = 8  # and over at least so many readings
DEVIATION_OUTLIER = 3  # a larger one counts as this many, so that gas hardly raises its own limit
DEVIATION_SLOWER = 4  # in a trace it learns this much more slowly; still, a draughty place quietens
RECOVERY_S = 60  # and for this long after one
TREND_S = 60  # a rise or fall that has gone on for this long is no deviation
FIRST_DEVIATION = _ln(0.005)
FIRST_STEP = _ln(0.05)  # until the reading has moved, its converter may be this coarse
LARGEST_STEP = _ln(0.5)

# Standing traces

BACKGROUND_S = 2 * _MINUTE
BACKGROUND_RATE = _ln(0.1, _HOUR)  # a room gets stuffy no faster than this
MARGINS = (_ln(0.12), _ln(0.08), _ln(0.06))  # the lag behind the background that is a trace, by sensitivity
MARGIN_SWINGS = 4  # plus this many times the air's mean swing upward, which gas cannot teach
SWING_S = 8 * _HOUR
MARGIN_LIMITS_Q8 = _q8(1.25)  # and at least this many limits, on a restless channel
STANDING_ENDS_Q8 = _q8(0.75)  # of the margin
TAIL_SHARE = 16  # a sixteenth of the deepest fall soaks in ...
TAIL_S = 20 * _MINUTE  # ... and leaves over this time

# The models

CHANNELS_TO_DOUBLE = 16  # noise reaches further in more channels, so this many more double the threshold
AGREEMENT_TICKS = 256  # the channels' correlation is taken over about twenty minutes
SHRINK_Q8 = _q8(0.86)  # of each correlation, so that identical channels still have an inverse
BOUT_MS = _ms(2)  # the smoothing of the bout detector: about the front of a plume
BOUT_Q8 = _q8(0.5)  # the growth in slope that makes a bout, in limits per that time
QUIET_Q8 = _q8(0.25)  # less evidence is mere noise: every score is 0, which saves a third of a step
SEARCH_Q8 = _q8(0.8)  # the neighbours vote from this Mahalanobis score
WEAK_Q8 = _q8(1.5)  # and may veto only below this one
STRONG_Q8 = _q8(5)  # a plume is stored as gas from this one, which draughts do not reach
POINTS_PER_PLUME = 6  # so that hours of one gas do not push the others out
