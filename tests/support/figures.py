"""All that can be plotted of a run."""

from flowyard.model.trace.figures import by_material, offered


def targets_of(model):
    for part in [*model.elements, *model.connections]:
        for key in offered(model, part) if len(model.by_label[part.label]) == 1 else ():
            if not any(key in material.qualities for material in model.materials):
                yield f"{part.label}.{key}"
                yield from by_material(model, f"{part.label}.{key}").values()
