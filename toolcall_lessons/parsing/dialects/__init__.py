"""One module for each way of writing a call. docs/dialects.md shows them all."""

from . import (
    attribute_xml,
    bare_json,
    deepseek,
    fenced_json,
    glm,
    harmony,
    hermes,
    kimi_k2,
    llama3,
    mistral,
    pythonic,
    qwen3_coder,
    react,
)

# Where dialects share a marker, the earlier is tried first, and the last takes what is left.
DIALECTS = (
    qwen3_coder.DIALECT,
    glm.DIALECT,
    hermes.DIALECT,
    attribute_xml.DIALECT,
    pythonic.DIALECT,
    bare_json.DIALECT,
    fenced_json.DIALECT,
    llama3.DIALECT,
    react.DIALECT,
    mistral.DIALECT,
    deepseek.DIALECT,
    kimi_k2.DIALECT,
    harmony.DIALECT,
)
