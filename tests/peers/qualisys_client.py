"""Prints 40 frames that Qualisys's own client receives from HOST:PORT, laid out as `track watch --json` has them."""

import asyncio
import json
import logging
import math
import sys
from xml.etree import ElementTree

import qtm_rt
from scipy.spatial.transform import Rotation


def metres(point: tuple[float, ...]) -> list[float] | None:
    return None if math.isnan(point[0]) else [value / 1000 for value in point[:3]]


def pose(position: tuple[float, ...], rotation: qtm_rt.packet.RT6DBodyRotation, residual: tuple[float]) -> dict | None:
    if math.isnan(position[0]):
        return None
    by_rows = [rotation.matrix[row::3] for row in range(3)]
    quaternion = list(Rotation.from_matrix(by_rows).as_quat())
    return {"position": metres(position), "rotation": quaternion, "residual": residual[0] / 1000}


def describe(packet: qtm_rt.QRTPacket, parameters: ElementTree.Element) -> dict:
    def names(path: str) -> list[str | None]:
        return [name.text for name in parameters.findall(path)]

    code = packet.get_timecode()[1][0].lo
    return {
        "frame": packet.framenumber,
        "rate_hz": float(parameters.findtext("General/Frequency")),
        "up": parameters.findtext("The_3D/AxisUpwards")[1].lower(),
        "bodies": dict(zip(names("The_6D/Body/Name"), [pose(*body) for body in packet.get_6d_residual()[1]])),
        "markers": dict(zip(names("The_3D/Label/Name"), map(metres, packet.get_3d_markers()[1]))),
        "unlabeled": [metres(marker) for marker in packet.get_3d_markers_no_label()[1]],
        "timecode": f"{code & 31:02}:{code >> 5 & 63:02}:{code >> 11 & 63:02}:{code >> 17 & 31:02}.0",
    }


async def main() -> None:
    logging.disable()
    host, port = sys.argv[1].split(":")
    connection = await qtm_rt.connect(host, int(port))
    parameters = ElementTree.fromstring(await connection.get_parameters(["general", "3d", "6d"]))
    packets: asyncio.Queue[qtm_rt.QRTPacket] = asyncio.Queue()
    await connection.stream_frames(components=["3d", "3dnolabels", "6dres", "timecode"], on_packet=packets.put_nowait)
    print(json.dumps([describe(await packets.get(), parameters) for _ in range(40)]))


asyncio.run(main())
