"""The sample's shape: an adventurer with a scarf and a sword."""

from collections.abc import Iterator

from ..model.mesh import Mesh
from .loft import Face, Ring, mesh_of, tube
from .skeleton import SIDES


def body() -> Mesh:
    faces = [*_trunk(), *_head(), *_sword()]
    for side, sign in SIDES:
        faces += [*_arm(side, sign), *_leg(side, sign)]
    return mesh_of("SampleBody", faces)


def _box(
    centre: tuple[float, float, float], half: tuple[float, float, float], bone: str, colour: str
) -> Iterator[Face]:
    x, y, z = centre
    return tube([Ring((x, y, z + way * half[2]), half[:2], bone, colour) for way in (-1, 1)], sides=4)


def _trunk() -> Iterator[Face]:
    yield from tube(
        [
            Ring((0, 0, 0.82), (0.200, 0.140), "Hips", "trim"),
            Ring((0, 0, 0.85), (0.193, 0.135), "Hips", "tunic"),
            Ring((0, 0, 0.97), (0.155, 0.108), "Hips", "leather"),
            Ring((0, 0, 1.03), (0.150, 0.105), "Hips Spine", "tunic"),
            Ring((0, 0, 1.17), (0.168, 0.118), "Spine Chest", "tunic"),
            Ring((0, 0, 1.32), (0.190, 0.122), "Chest", "tunic"),
            Ring((0, 0, 1.40), (0.140, 0.085), "Chest", "tunic"),
        ]
    )
    yield from _box((0, -0.108, 1.0), (0.032, 0.01, 0.034), "Hips", "gold")
    yield from _box((0.13, 0.085, 0.94), (0.045, 0.04, 0.05), "Hips", "leather")
    yield from tube(
        [
            Ring((0, -0.005, 1.375), (0.105, 0.108), "Chest", "scarf"),
            Ring((0, -0.005, 1.425), (0.125, 0.122), "Chest Neck", "scarf"),
            Ring((0, 0, 1.475), (0.085, 0.085), "Neck", "scarf"),
        ]
    )
    yield from tube(
        [
            Ring((0.05, 0.170, 1.12), (0.015, 0.008), "Spine Chest", "scarf"),
            Ring((0.04, 0.155, 1.20), (0.055, 0.012), "Chest", "scarf"),
            Ring((0.02, 0.115, 1.42), (0.035, 0.014), "Chest", "scarf"),
        ],
        sides=4,
    )


def _head() -> Iterator[Face]:
    yield from tube(
        [
            Ring((0, -0.025, 1.465), (0.070, 0.070), "Head", "skin"),
            Ring((0, -0.010, 1.520), (0.120, 0.118), "Head", "skin"),
            Ring((0, -0.005, 1.600), (0.132, 0.128), "Head", "skin"),
            Ring((0, -0.005, 1.700), (0.130, 0.126), "Head", "skin"),
        ]
    )
    yield from tube(
        [
            Ring((0, 0.045, 1.520), (0.105, 0.090), "Head", "hair"),
            Ring((0, 0.035, 1.600), (0.142, 0.115), "Head", "hair"),
            Ring((0, 0.025, 1.675), (0.148, 0.130), "Head", "hair"),
            Ring((0, -0.005, 1.680), (0.148, 0.155), "Head", "hair"),
            Ring((0, -0.005, 1.750), (0.132, 0.142), "Head", "hair"),
            Ring((0, 0.000, 1.800), (0.072, 0.080), "Head", "hair"),
        ]
    )
    yield from _box((0, -0.138, 1.575), (0.014, 0.014, 0.016), "Head", "skin")
    for _, sign in SIDES:
        yield from _box((sign * 0.045, -0.130, 1.615), (0.012, 0.006, 0.022), "Head", "eyes")
        yield from _box((sign * 0.140, -0.015, 1.595), (0.014, 0.016, 0.028), "Head", "skin")


def _arm(side: str, sign: float) -> Iterator[Face]:
    upper, fore, hand = f"UpperArm.{side}", f"Forearm.{side}", f"Hand.{side}"
    yield from tube(
        [
            Ring((sign * 0.316, 0, 0.755), (0.028, 0.036), hand, "skin"),
            Ring((sign * 0.310, 0, 0.810), (0.044, 0.054), hand, "skin"),
            Ring((sign * 0.300, 0, 0.870), (0.034, 0.036), f"{hand} {fore}", "leather"),
            Ring((sign * 0.278, 0, 0.990), (0.052, 0.054), fore, "skin"),
            Ring((sign * 0.260, 0, 1.090), (0.043, 0.045), f"{fore} {upper}", "skin"),
            Ring((sign * 0.244, 0, 1.170), (0.048, 0.050), upper, "trim"),
            Ring((sign * 0.243, 0, 1.175), (0.064, 0.066), upper, "trim"),
            Ring((sign * 0.238, 0, 1.200), (0.064, 0.067), upper, "tunic"),
            Ring((sign * 0.215, 0, 1.330), (0.066, 0.074), upper, "tunic"),
            Ring((sign * 0.185, 0, 1.390), (0.040, 0.050), f"{upper} Chest", "tunic"),
        ]
    )


def _leg(side: str, sign: float) -> Iterator[Face]:
    thigh, shin, foot, toe = (f"{bone}.{side}" for bone in ("Thigh", "Shin", "Foot", "Toe"))
    x = sign * 0.095
    yield from tube(
        [
            Ring((x, 0.000, 0.080), (0.050, 0.056), foot, "leather"),
            Ring((x, 0.000, 0.150), (0.048, 0.052), shin, "leather"),
            Ring((x, -0.008, 0.330), (0.064, 0.068), shin, "leather"),
            Ring((x, -0.008, 0.335), (0.074, 0.078), shin, "leather"),
            Ring((x, -0.012, 0.390), (0.076, 0.080), shin, "leather"),
            Ring((x, -0.012, 0.395), (0.058, 0.062), shin, "trousers"),
            Ring((x, -0.020, 0.490), (0.064, 0.070), f"{shin} {thigh}", "trousers"),
            Ring((x, -0.008, 0.720), (0.082, 0.090), thigh, "trousers"),
            Ring((sign * 0.08, 0, 0.880), (0.078, 0.090), f"{thigh} Hips", "trousers"),
        ]
    )
    outline = ((0.07, 0.046, 0.10, foot), (-0.04, 0.056, 0.12, foot), (-0.12, 0.060, 0.08, f"{foot} {toe}"))
    shoe = (*outline, (-0.20, 0.042, 0.055, toe))  # y, half width, top, bones
    uppers = [Ring((x, y, (top + 0.01) / 2), (half, (top - 0.01) / 2), bone, "leather") for y, half, top, bone in shoe]
    yield from tube(uppers, forward=True)
    soles = [Ring((x, y * 1.02, 0.012), (half + 0.002, 0.012), bone, "sole") for y, half, _, bone in shoe]
    yield from tube(soles, sides=4, forward=True)


def _sword() -> Iterator[Face]:
    def part(colour: str, sides: int, *rings: tuple[float, float, float]) -> Iterator[Face]:
        return tube([Ring((-0.31, y, 0.805), (x, z), "Hand.R", colour) for y, x, z in rings], sides, forward=True)

    yield from part("gold", 6, (0.105, 0.012, 0.012), (0.085, 0.024, 0.024), (0.065, 0.014, 0.014))
    yield from part("sole", 6, (0.07, 0.014, 0.014), (-0.07, 0.014, 0.014))
    yield from part("gold", 4, (-0.065, 0.018, 0.07), (-0.09, 0.018, 0.085))
    yield from part("steel", 6, (-0.09, 0.009, 0.03), (-0.52, 0.008, 0.034), (-0.62, 0.001, 0.002))
