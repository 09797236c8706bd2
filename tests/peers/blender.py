"""Imports a scene file into Blender, describes it, and renders through some of its cameras.

blender --background --factory-startup --python blender.py -- FILE WIDTH HEIGHT [CAMERA ...]

Each picture is written to blender-N.png, and the description to blender.json. Places are Blender's, with z up.
"""

import json
import sys
from pathlib import Path

import bpy
import numpy

# The glTF importer of Blender 3.4 uses a name that NumPy 1.24 has dropped.
numpy.bool = bool


def describe(thing: bpy.types.Object) -> dict[str, object]:
    described: dict[str, object] = {"type": thing.type, "parent": thing.parent and thing.parent.name}
    if thing.type == "MESH":
        material = thing.data.materials[0]
        described["faces"] = len(thing.data.polygons)
        described["vertices"] = [list(thing.matrix_world @ vertex.co) for vertex in thing.data.vertices]
        described["colour"] = list(material.diffuse_color)[:3]
        images = [node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"]
        described["textures"] = [list(image.size) for image in images]
    if thing.animation_data:
        animation = thing.animation_data
        last = (animation.action or animation.nla_tracks[0].strips[0].action).frame_range[1]
        places = []
        for frame in (0, round(last)):
            bpy.context.scene.frame_set(frame)
            places.append(list(thing.matrix_world.translation))
        described["ends"] = places
        described["last_axes"] = [list(axis) for axis in thing.matrix_world.to_3x3().transposed()]
        described["seconds"] = last / bpy.context.scene.render.fps
    return described


def render(camera: str, path: Path, width: int, height: int) -> None:
    scene = bpy.context.scene
    scene.camera = scene.objects[camera]
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 4
    scene.cycles.use_denoising = False
    scene.cycles.filter_width = 0.5
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x = width
    scene.render.resolution_y = height
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)


def main() -> None:
    file, width, height, *cameras = sys.argv[sys.argv.index("--") + 1 :]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    load = bpy.ops.wm.obj_import if file.endswith(".obj") else bpy.ops.import_scene.gltf
    load(filepath=str(Path(file).resolve()))
    Path("blender.json").write_text(json.dumps({thing.name: describe(thing) for thing in bpy.context.scene.objects}))
    for index, camera in enumerate(cameras):
        render(camera, Path(f"blender-{index}.png"), int(width), int(height))


main()
