"""p2z as array code for NumPy and JAX, with a column of all tracks for each number.

It has the arithmetic of the kernel. It needs tracks of equal lengths, and checks nothing.
"""

from types import ModuleType
from typing import Any

Column = Any
Matrix = list[list[Column]]
Estimate = tuple[list[Column], Matrix, Column]
"""x, y, z, 1/pT, phi and theta; the covariance without z; and chi2."""

CURVATURE = 0.00299792458


def transformed(covariance: Matrix, rows: list[dict[int, Column]]) -> Matrix:
    """J C Jt, for rows of J that have their non-zero elements by column. `None` stands for 1."""

    def times(row: dict[int, Column], vector: list[Column]) -> Column:
        first, *rest = (vector[k] if it is None else it * vector[k] for k, it in row.items())
        return sum(rest, first)

    half = [[times(row, column) for column in covariance] for row in rows]
    return symmetric([[times(rows[j], half[i]) for j in range(i + 1)] for i in range(len(rows))])


def symmetric(lower: Matrix) -> Matrix:
    return [[lower[max(i, j)][min(i, j)] for j in range(len(lower))] for i in range(len(lower))]


def start(xp: ModuleType, bending: Column, state: Column, packed: Column) -> Estimate:
    """The seed on its own disk. `state` and `packed` have a row for each number."""
    _, _, _, ipt, phi, theta = state
    full = symmetric([[packed[i * (i + 1) // 2 + j] for j in range(i + 1)] for i in range(6)])
    tan = xp.tan(theta)
    rows: list[dict[int, Column]] = [
        {0: None, 2: -xp.cos(phi) * tan},
        {1: None, 2: -xp.sin(phi) * tan},
        {3: None},
        {4: None, 2: -bending * ipt * tan},
        {5: None},
    ]
    return list(state), transformed(full, rows), xp.zeros_like(ipt)


def step(xp: ModuleType, bending: Column, last: Estimate, hit: Column, noise: Column) -> Estimate:
    """The estimate after one more hit."""
    (x, y, z, ipt, phi, theta), covariance, chi2 = last
    tan = xp.tan(theta)
    dz = hit[2] - z
    path = dz * tan
    curvature = bending * ipt
    h = 0.5 * curvature * path
    sinc = 1 + h * h * (h * h / 120 - 1 / 6)
    slope = h * (h * h / 30 - 1 / 3)
    cos, sin = xp.cos(phi + h), xp.sin(phi + h)
    dx, dy = path * sinc * cos, path * sinc * sin
    sag = 0.5 * bending * path * path
    by_theta = path * tan + dz
    end = phi + 2 * h
    rows: list[dict[int, Column]] = [
        {0: None, 2: sag * (cos * slope - sin * sinc), 3: -dy, 4: xp.cos(end) * by_theta},
        {1: None, 2: sag * (sin * slope + cos * sinc), 3: dx, 4: xp.sin(end) * by_theta},
        {2: None},
        {3: None, 2: bending * path, 4: curvature * by_theta},
        {4: None},
    ]
    c = transformed(covariance, rows)

    sxx, sxy, syy = c[0][0] + noise[0], c[1][0] + noise[1], c[1][1] + noise[2]
    inverse = 1 / (sxx * syy - sxy * sxy)
    wxx, wxy, wyy = syy * inverse, -sxy * inverse, sxx * inverse
    predicted = [x + dx, y + dy, ipt, end, theta]
    rx, ry = hit[0] - predicted[0], hit[1] - predicted[1]
    gain = [(wxx * c[0][i] + wxy * c[1][i], wxy * c[0][i] + wyy * c[1][i]) for i in range(5)]
    x, y, ipt, phi, theta = (predicted[i] + gain[i][0] * rx + gain[i][1] * ry for i in range(5))
    lower = [
        [c[i][j] - gain[i][0] * c[0][j] - gain[i][1] * c[1][j] for j in range(i + 1)]
        for i in range(5)
    ]
    chi2 = chi2 + rx * (wxx * rx + wxy * ry) + ry * (wxy * rx + wyy * ry)
    return [x, y, hit[2], ipt, phi, theta], symmetric(lower), chi2


def finish(xp: ModuleType, estimate: Estimate) -> tuple[Column, Column, Column]:
    """The states, packed covariances and chi2, with a row for each track."""
    state, covariance, chi2 = estimate
    packed = [covariance[i][j] for i in range(5) for j in range(i + 1)]
    return xp.stack(state, axis=1), xp.stack(packed, axis=1), chi2
