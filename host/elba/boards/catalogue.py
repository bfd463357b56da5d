"""What the data sheets say of the chips and sensors that a board file can name."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

PIN_LIMIT_VOLTS = 3.4  # every converter here stands 3.6 V, and a supply may be 5 % high


@dataclass(frozen=True)
class Chip:
    title: str
    pins: Collection[int]
    flash: Collection[int]
    console: Collection[int]
    strapping: Collection[int]
    input_only: Collection[int]
    adc1: range
    adc2: Collection[int]
    adc_volts: tuple[float, float]  # between these, at 11 dB, a reading can be trusted
    adc_full_scale_volts: float
    pwm_outputs: int


# From Espressif's GPIO and ADC guides. The S3 and C3 read down to 0 V; 20 mV allows for offset and noise.
CHIPS = {
    "esp32": Chip(
        "ESP32",
        pins={*range(20), 21, 22, 23, 25, 26, 27, *range(32, 40)},
        flash={*range(6, 12), 16, 17},
        console={1, 3},
        strapping={0, 2, 5, 12, 15},
        input_only=range(34, 40),
        adc1=range(32, 40),
        adc2={0, 2, 4, 12, 13, 14, 15, 25, 26, 27},
        adc_volts=(0.15, 2.45),
        adc_full_scale_volts=3.3,
        pwm_outputs=16,
    ),
    "esp32s3": Chip(
        "ESP32-S3",
        pins={*range(22), *range(26, 49)},
        flash=range(26, 38),
        console={19, 20, 43, 44},
        strapping={0, 3, 45, 46},
        input_only=(),
        adc1=range(1, 11),
        adc2=range(11, 21),
        adc_volts=(0.02, 3.05),
        adc_full_scale_volts=3.1,
        pwm_outputs=8,
    ),
    "esp32c3": Chip(
        "ESP32-C3",
        pins=range(22),
        flash=range(11, 18),
        console={18, 19, 20, 21},
        strapping={2, 8, 9},
        input_only=(),
        adc1=range(5),
        adc2={5},
        adc_volts=(0.02, 2.45),
        adc_full_scale_volts=2.5,
        pwm_outputs=6,
    ),
}

ADS1115_RATES = (8, 16, 32, 64, 128, 250, 475, 860)  # conversions a second, within 10 %
ADS1115_FULL_SCALE_VOLTS = 4.096
ADS1115_FINE_VOLTS = 1.024  # the range that the driver takes for small signals
# By range, an input's typical resistance to the common-mode voltage and to ground.
ADS1115_INPUT_OHM = {4.096: (6e6, 15e6), 1.024: (3e6, 2.4e6)}
ADS1115_COMMON_MODE_VOLTS = 0.7


@dataclass(frozen=True)
class AnalogPart:
    heater_volts: float
    heater_ohm: float
    air_ohm: float  # of a typical specimen
    air_range_ohm: tuple[float, float]  # of specimens in clean air, by the data sheet
    direction: str = "falls"
    min_load_ohm: float = 450
    cycle: tuple[tuple[float, float, bool], ...] = ()  # volts, seconds, whether the step is read


# The sheets of the MQs, the TGS2611 and the TGS2620 give the range in a test gas. The curve for that gas
# turns it into the range in clean air.
_MICS_RED = AnalogPart(2.4, 75, 400e3, (100e3, 1.5e6), min_load_ohm=820)
_MICS_OX = AnalogPart(1.7, 66, 4e3, (800, 20e3), "rises", min_load_ohm=820)
ANALOG_PARTS = {
    "MQ-2": AnalogPart(5, 31, 100e3, (33e3, 330e3)),
    "MQ-3": AnalogPart(5, 31, 380e3, (120e3, 1.2e6)),
    "MQ-4": AnalogPart(5, 31, 50e3, (16e3, 160e3)),
    "MQ-5": AnalogPart(5, 31, 580e3, (240e3, 1.4e6)),
    "MQ-6": AnalogPart(5, 31, 85e3, (27e3, 270e3)),
    "MQ-7": AnalogPart(5, 31, 170e3, (55e3, 550e3), cycle=((5, 60, False), (1.4, 90, True))),
    "MQ-8": AnalogPart(5, 31, 1.7e6, (700e3, 4.2e6)),
    "MQ-135": AnalogPart(5, 31, 280e3, (110e3, 720e3)),
    "TGS2600": AnalogPart(5, 119, 30e3, (10e3, 90e3)),
    "TGS2602": AnalogPart(5, 89, 30e3, (10e3, 100e3)),
    "TGS2611": AnalogPart(5, 89, 20e3, (6e3, 60e3)),
    "TGS2620": AnalogPart(5, 119, 40e3, (20e3, 100e3)),
    "MiCS-2714": _MICS_OX,
    "MiCS-5524": _MICS_RED,
    "MiCS-6814-RED": _MICS_RED,
    "MiCS-6814-OX": _MICS_OX,
    "MiCS-6814-NH3": AnalogPart(2.2, 73, 150e3, (10e3, 1.5e6), min_load_ohm=820),
}


@dataclass(frozen=True)
class BusPart:
    driver: str
    addresses: tuple[int, ...]  # the usual one first


BUS_SENSORS = {
    "BME680": BusPart("bme68x", (0x76, 0x77)),
    "BME688": BusPart("bme68x", (0x76, 0x77)),
    "SGP40": BusPart("sgp4x", (0x59,)),
    "SGP41": BusPart("sgp4x", (0x59,)),
}
SHT4X = BusPart("sht4x", (0x44, 0x45, 0x46))
SSD1306 = BusPart("ssd1306", (0x3C, 0x3D))


@dataclass(frozen=True)
class Curve:
    """How far one gas moves a sensor: a straight line on the data sheet's log-log plot.

    The factor is the resistance in clean air over that in the gas, or its inverse for an oxidising gas.
    The sheets say nothing below `from_ppm`, where the factor is taken to grow from 1 in proportion.
    """

    from_ppm: float
    factor: float  # at `from_ppm`
    exponent: float
    estimated: bool = False  # good enough to simulate with, but not to read ppm from

    def ppm(self, size: float) -> float:
        """The concentration that moves ln R by `size`."""
        factor = math.exp(size)
        if factor < self.factor:
            return self.from_ppm * (factor - 1) / (self.factor - 1)
        return self.from_ppm * math.pow(factor / self.factor, 1 / self.exponent)


def _fitted(air_ratio: float, from_ppm: float, **fits: tuple[float, float]) -> dict[str, Curve]:
    """From each gas's (a, b) in ppm = a (Rs/R0)^b. `air_ratio` is Rs/R0 in clean air."""
    return {
        gas.replace("_", "-"): Curve(from_ppm, air_ratio * (from_ppm / a) ** (1 / abs(b)), 1 / abs(b))
        for gas, (a, b) in fits.items()
    }


def _estimated(**curves: tuple[float, float, float]) -> dict[str, Curve]:
    return {gas.replace("_", "-"): Curve(*curve, estimated=True) for gas, curve in curves.items()}


# The fits to Hanwei's sheets are those of MQSensorsLib, with LPG as propane. Those to SGX's are the ones in
# use with the Grove multichannel sensor, and those to Figaro's the ones in common Arduino libraries.
# fmt: off
_MICS_RED_CURVES = (
    _fitted(1, 10, carbon_monoxide=(4.385, -1.179), ethanol=(1.622, -1.552), hydrogen=(0.73, -1.8))
    | _fitted(1, 1000, methane=(631, -4.363))
)
_MICS_OX_CURVES = _fitted(1, 0.3, nitrogen_dioxide=(0.146, 1.007))
_BME_CURVES = _estimated(ethanol=(1, 1.6, 0.38), acetone=(1, 1.5, 0.38), hydrogen=(5, 1.5, 0.45),
                         carbon_monoxide=(10, 1.5, 0.45), ammonia=(10, 1.5, 0.4), propane=(1000, 1.5, 0.35),
                         methane=(5000, 1.3, 0.3), nitrogen_dioxide=(1, 1.5, 0.6))
# The SGP40's sheet gives only the slope: 870 ticks for each doubling of ethanol, where 2,048 double the ohms.
_SGP_CURVES = _estimated(ethanol=(0.3, 1.4, 870 / 2048), hydrogen=(1, 1.4, 0.4),
                         carbon_monoxide=(10, 1.4, 0.4))
CURVES = {
    "MQ-2": _fitted(9.83, 200, propane=(574.25, -2.222), hydrogen=(987.99, -2.162), ethanol=(3616.1, -2.675),
                    carbon_monoxide=(36974, -3.109)) | _estimated(methane=(200, 3.28, 0.36)),
    "MQ-3": _fitted(60, 50, ethanol=(209, -1.504)),  # 0.3934 mg/l
    "MQ-4": _fitted(4.4, 200, methane=(1012.7, -2.786), propane=(3811.9, -3.113), ethanol=(6e10, -14.01),
                    carbon_monoxide=(2e14, -19.05)),
    "MQ-5": _fitted(6.5, 200, methane=(177.65, -2.56), propane=(80.897, -2.431), hydrogen=(1163.8, -3.874),
                    ethanol=(97124, -4.918), carbon_monoxide=(491204, -5.826)),
    "MQ-6": _fitted(10, 200, methane=(2127.2, -2.526), propane=(1009.2, -2.35), hydrogen=(88158, -3.597),
                    ethanol=(5e7, -6.017), carbon_monoxide=(1e15, -13.5)),
    "MQ-7": _fitted(27.5, 50, carbon_monoxide=(99.042, -1.518), hydrogen=(69.014, -1.374),
                    propane=(7e8, -7.703), methane=(6e13, -10.54), ethanol=(4e16, -12.35)),
    "MQ-8": _fitted(70, 200, hydrogen=(976.97, -0.688), propane=(1e7, -3.123), methane=(8e13, -6.666),
                    ethanol=(76101, -1.86)),
    "MQ-135": _fitted(3.6, 10, ammonia=(102.2, -2.473), ethanol=(77.255, -3.18), acetone=(34.668, -3.369),
                      carbon_monoxide=(605.18, -3.937)),
    "TGS2600": _fitted(1, 1, hydrogen=(0.3417, -2.887), ethanol=(0.2995, -3.148))
               | _fitted(1, 10, carbon_monoxide=(1.87, -4.61), methane=(2.03, -12.6))
               | _estimated(propane=(1, 1.36, 0.3)),  # as iso-butane
    "TGS2602": _fitted(1, 1, ethanol=(0.541, -2.312), ammonia=(0.585, -3.449))
               | _estimated(hydrogen=(3, 1.15, 0.2)),
    "TGS2611": _estimated(methane=(300, 2.4, 0.465), propane=(300, 1.9, 0.45), hydrogen=(300, 1.9, 0.4),
                          ethanol=(300, 1.7, 0.4)),
    "TGS2620": _estimated(ethanol=(50, 8, 0.55), hydrogen=(50, 6, 0.5), carbon_monoxide=(50, 4, 0.5),
                          propane=(50, 5, 0.5), methane=(50, 1.5, 0.35)),
    "MiCS-2714": _MICS_OX_CURVES,
    "MiCS-5524": _MICS_RED_CURVES,
    "MiCS-6814-RED": _MICS_RED_CURVES,
    "MiCS-6814-OX": _MICS_OX_CURVES,
    "MiCS-6814-NH3": _fitted(1, 2, ammonia=(0.68, -1.67)) | _fitted(1, 1000, propane=(570, -2.518))
                     | _estimated(ethanol=(10, 2.5, 0.5)),
    "BME680": _BME_CURVES,
    "BME688": _BME_CURVES,
    "SGP40": _SGP_CURVES,
    "SGP41": _SGP_CURVES,
    "SGP41-NOX": _estimated(nitrogen_dioxide=(0.05, 1.3, 0.6)),  # its second channel
}
# fmt: on


def spelled(name: str, known: Collection[str]) -> str:
    """`name` as `known` spells it, whatever its case, spaces and hyphens; unchanged if it is none of them."""
    return next((each for each in known if _letters(each) == _letters(name)), name)


def _letters(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).lower()
