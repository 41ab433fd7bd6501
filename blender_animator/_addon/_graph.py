"""The Animator editor."""

from ..nodes._clips import AnimatorClip, AnimatorEvent
from ..nodes._parameters import AnimatorParameter, AnimatorParameterUse
from ..nodes._states import AnimatorAnyState, AnimatorEntry, AnimatorSocket, AnimatorState
from ..nodes._transitions import AnimatorCondition, AnimatorTransition
from ..nodes._tree import AnimatorLayer, AnimatorMaskBone, AnimatorTree
from ._feature import Feature

_DATA = (
    *(AnimatorParameter, AnimatorParameterUse, AnimatorCondition, AnimatorTransition, AnimatorEvent, AnimatorClip),
    *(AnimatorMaskBone, AnimatorLayer, AnimatorTree, AnimatorSocket, AnimatorEntry, AnimatorAnyState, AnimatorState),
)

FEATURE = Feature(classes=_DATA)
