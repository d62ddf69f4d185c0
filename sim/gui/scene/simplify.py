"""Making a mesh light enough to draw, and giving it normals."""

from typing import TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from sim.gui.scene.solids import Array, Vertices, unit, vertices

Faces: TypeAlias = NDArray[np.int64]  # (m, 3)

_WELD = 1e-6  # of a mesh's size, within which corners are one
_DIGITS = (1, 2**21, 2**42)  # make one number of three
_FINEST_CELL = 1e-3  # of the largest link
_STAY = 0.02  # how firmly a cell's corner keeps to the middle of those that it stands for
_CREASE = 0.82  # the cosine of the angle between two faces beyond which their edge is sharp
_MAX_PAIRS = 5 * 10**6  # of faces that share a corner, beyond which all edges are sharp


def welded(points: Array, faces: Faces) -> tuple[Array, Faces]:
    """Return a mesh whose triangles share their corners."""
    first, index = _cells(points, _WELD * (np.ptp(points, axis=0).max() or 1.0))
    faces = index[faces]
    return points[first], faces[_whole(faces)]


def collapsed(points: Array, faces: Faces, most: int) -> tuple[Array, Faces]:
    """Return about `most` triangles, by collapsing the flattest edges (Garland and Heckbert).

    It keeps fine detail, but tears a mesh of loose pieces that loses most of its triangles.
    """
    if len(faces) <= most:
        return points, faces
    import fast_simplification

    size = np.ptp(points, axis=0).max()  # its thresholds are absolute
    points, faces = fast_simplification.simplify(points / size, faces, target_count=most)
    return points * size, faces


def clustered(links: list[Vertices], most: int) -> list[Vertices]:
    """Return up to `most` triangles in all, by joining the corners in each cell of a grid.

    It blurs what is smaller than a cell, and opens no hole (Lindstrom, 2000).
    """
    count = sum(map(len, links)) // 3
    if count <= most:
        return links
    meshes = []
    for link in filter(len, links):
        first, index = _cells(link[:, :3], _WELD * (np.ptp(link[:, :3], axis=0).max() or 1.0))
        meshes.append((link[first, :3].astype(float), index.reshape(-1, 3)))
    cell = _FINEST_CELL * max(np.ptp(points, axis=0).max() for points, _ in meshes)
    while count > most:
        cell *= max((count / most) ** 0.3, 1.04)
        count = sum(len(_kept(p, faces, _cells(p, cell)[1])) for p, faces in meshes)
    each = iter(meshes)
    return [_on_grid(*next(each), link[::3, 6:], cell) if len(link) else link for link in links]


def _cells(points: NDArray[np.floating], cell: float) -> tuple[Faces, Faces]:
    """Return a point of each cell that has any, and each point's cell."""
    steps = ((points - points.min(axis=0)) / cell).round().astype(np.int64)
    _, first, index = np.unique(steps @ _DIGITS, return_index=True, return_inverse=True)
    return first, index


def _whole(faces: Faces) -> NDArray[np.bool_]:
    return (faces != np.roll(faces, 1, axis=1)).all(axis=1)


def _kept(points: Array, faces: Faces, cells: Faces) -> Faces:
    """Return the faces whose corners are in three cells. Of equal ones, the outermost is seen."""
    whole = np.flatnonzero(_whole(cells[faces]))
    out = np.linalg.norm(points[faces[whole]].mean(axis=1) - points.mean(axis=0), axis=1)
    whole = whole[np.argsort(-out)]
    return whole[np.unique(np.sort(cells[faces[whole]]) @ _DIGITS, return_index=True)[1]]


def _on_grid(points: Array, faces: Faces, colors: Vertices, cell: float) -> Vertices:
    """A cell's corner goes where it is nearest to the planes of the faces that it stands for."""
    first, cells = _cells(points, cell)
    a, b, c = points[faces].transpose(1, 0, 2)
    areas = np.cross(b - a, c - a) / cell**2
    quadrics = (areas[:, :, None] * unit(areas)[:, None])[:, None]
    mean = np.zeros((len(first), 3))
    np.add.at(mean, cells, points / np.bincount(cells)[cells, None])
    A = np.zeros((len(first), 3, 3))
    pull = np.zeros((len(first), 3))
    np.add.at(A, cells[faces], quadrics)
    np.add.at(pull, cells[faces], np.matvec(quadrics, points[faces] - mean[cells[faces]]))
    A += (_STAY * np.trace(A, axis1=1, axis2=2) + 1e-12)[:, None, None] * np.eye(3)
    corners = mean + np.linalg.solve(A, pull[..., None])[..., 0].clip(-cell / 2, cell / 2)
    kept = _kept(points, faces, cells)
    coarse = cells[faces[kept]]
    return vertices(corners[coarse], corner_normals(corners, coarse), colors[kept, None])


def corner_normals(points: Array, faces: Faces) -> Array:
    """Return a normal for each corner, (m, 3, 3): smooth over a curve, and sharp at an edge."""
    a, b, c = points[faces].transpose(1, 0, 2)
    areas = np.cross(b - a, c - a).repeat(3, axis=0)
    flat = unit(areas / (np.abs(areas).max(initial=0) or 1.0))
    corners = faces.ravel()
    if np.square(np.bincount(corners)).sum() > _MAX_PAIRS:
        return flat.reshape(-1, 3, 3)
    rows = np.arange(len(corners))
    at = scipy.sparse.csr_array((np.ones(len(rows)), (rows, corners)), (len(rows), len(points)))
    pairs = (at @ at.T).tocoo()
    pairs.data = (np.vecdot(flat[pairs.row], flat[pairs.col]) > _CREASE).astype(float)
    return unit(pairs @ (areas / (np.abs(areas).max(initial=0) or 1.0))).reshape(-1, 3, 3)
