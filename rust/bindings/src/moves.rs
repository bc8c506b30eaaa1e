//! `Move`, `Ply`, and the other values that are accepted as a move.

use std::sync::{LazyLock, OnceLock};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyFrozenSet, PyList, PySet, PyString, PyTuple, PyType};
use sternhalma_core::{Color, HOLES, Hole, MAX_MOVES_ANY_CAMP, Move, MoveSet, Route};

use crate::convert::{PyColor, PyHole, from_python, hole_items, hole_tuple, read_holes};
use crate::errors::{NotationError, Raise, brief};

/// A move: its origin and its destination, as hole numbers. `Move.PASS` has `None` for both.
///
/// Moves sort by origin and then by destination, and the pass sorts last.
///
/// ```pycon
/// >>> from sternhalma import Move
/// >>> Move("c2", "e8")
/// Move(4, 17)
/// >>> print(Move.parse("q1-o3-m7"))
/// q1-m7
///
/// ```
#[pyclass(name = "Move", module = "sternhalma", frozen, eq, ord, hash)]
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PyMove(pub Move);

impl PyMove {
    fn holes(&self) -> Option<(Hole, Hole)> {
        match self.0 {
            Move::Piece(origin, destination) => Some((origin, destination)),
            Move::Pass => None,
        }
    }
}

/// `Move.PASS` is made on import, so it is kept apart from the pool, which takes time to fill.
fn pass_object(py: Python<'_>) -> PyResult<Py<PyMove>> {
    static PASS: PyOnceLock<Py<PyMove>> = PyOnceLock::new();
    Ok(PASS.get_or_try_init(py, || Py::new(py, PyMove(Move::Pass)))?.clone_ref(py))
}

/// One object for each move. Creating objects would be most of the cost of a move list.
struct Pool(Vec<Py<PyMove>>);

impl Pool {
    const PASS: usize = HOLES * HOLES;

    fn get(py: Python<'_>) -> PyResult<&Pool> {
        static POOL: PyOnceLock<Pool> = PyOnceLock::new();
        POOL.get_or_try_init(py, || {
            let pairs = Hole::ALL.into_iter().flat_map(|from| Hole::ALL.map(|to| (from, to)));
            let mut pairs = Vec::from_iter(pairs);
            // Most moves are short. Made one after the other, they share pages and cache lines.
            pairs.sort_by_key(|(from, to)| from.distance(*to).min(3));
            let pass = pass_object(py)?;
            let mut objects = Vec::from_iter((0..=Pool::PASS).map(|_| pass.clone_ref(py)));
            for (from, to) in pairs {
                objects[Pool::index(from, to.number())] =
                    Py::new(py, PyMove(Move::Piece(from, to)))?;
            }
            Ok(Pool(objects))
        })
    }

    #[inline(always)]
    fn index(origin: Hole, destination: usize) -> usize {
        origin.number() * HOLES + destination
    }

    fn object(&self, chosen: Move) -> &Py<PyMove> {
        &self.0[match chosen {
            Move::Piece(origin, destination) => Pool::index(origin, destination.number()),
            Move::Pass => Pool::PASS,
        }]
    }
}

/// The moves as a sorted list.
pub fn move_list<'py>(py: Python<'py>, moves: &MoveSet) -> PyResult<Bound<'py, PyList>> {
    let (pool, mut indexes) = (&Pool::get(py)?.0[..], [0; MAX_MOVES_ANY_CAMP + MoveSet::RUN]);
    let index = |origin, destination| Pool::index(origin, destination) as u16;
    let count = moves.write_sorted(&mut indexes, index, Pool::PASS as u16);
    PyList::new(py, indexes[..count].iter().map(|&index| &pool[usize::from(index)]))
}

/// A move that reaches Python as its shared object.
pub struct Interned(pub Move);

impl<'py> IntoPyObject<'py> for Interned {
    type Target = PyMove;
    type Output = Bound<'py, PyMove>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(Pool::get(py)?.object(self.0).bind(py).clone())
    }
}

#[pymethods]
impl PyMove {
    #[new]
    fn new(origin: PyHole, destination: PyHole) -> Self {
        PyMove(Move::Piece(origin.0, destination.0))
    }

    #[classattr]
    #[pyo3(name = "PASS")]
    fn pass(py: Python<'_>) -> PyResult<Py<PyMove>> {
        pass_object(py)
    }

    /// The move from the first hole of `text` to the last. It is not checked in any position.
    #[classmethod]
    fn parse(_class: &Bound<'_, PyType>, text: MoveLike) -> Interned {
        Interned(Route::from(text).to_move())
    }

    /// The hole that the piece leaves.
    #[getter]
    fn origin(&self) -> Option<usize> {
        self.holes().map(|(origin, _)| origin.number())
    }

    /// The hole where the piece stops.
    #[getter]
    fn destination(&self) -> Option<usize> {
        self.holes().map(|(_, destination)| destination.number())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        match self.holes() {
            Some((from, to)) => format!("Move({}, {})", from.number(), to.number()),
            None => "Move.PASS".into(),
        }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<PyMove>().getattr("parse")?, (self.0.to_string(),)))
    }
}

/// One turn of a game: who moved, the path that was played, and a comment.
///
/// ```pycon
/// >>> from sternhalma import Game
/// >>> ply = Game().play("c2-e8", "the usual start")
/// >>> ply.color, ply.move, ply.path, ply.comment
/// (<Color.RED: 'red'>, Move(4, 17), (4, 17), 'the usual start')
///
/// ```
#[pyclass(name = "Ply", module = "sternhalma", frozen)]
pub struct PyPly {
    pub color: Color,
    pub path: Route,
    pub comment: Option<Py<PyString>>,
}

#[pymethods]
impl PyPly {
    #[new]
    #[pyo3(signature = (color, path, comment = None))]
    fn new(color: PyColor, path: MoveLike, comment: Option<Py<PyString>>) -> Self {
        PyPly { color: color.0, path: path.into(), comment }
    }

    /// The colour that moved.
    #[getter]
    fn color(&self) -> PyColor {
        PyColor(self.color)
    }

    /// The origin and the destination.
    #[getter]
    fn r#move(&self) -> Interned {
        Interned(self.path.to_move())
    }

    /// Every hole that the piece touched, by number. A pass has none.
    #[getter]
    fn path<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        hole_tuple(py, self.path.holes())
    }

    /// The comment, or `""`.
    #[getter]
    fn comment<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        self.comment.as_ref().map_or_else(|| PyString::new(py, ""), |text| text.bind(py).clone())
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok((self.color, &self.path) == (other.color, &other.path)
            && self.comment(py).as_any().eq(other.comment(py))?)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.arguments(py)?.hash()
    }

    fn __str__(&self) -> String {
        self.path.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let arguments = self.arguments(py)?;
        let count = if self.comment(py).is_empty()? { 2 } else { 3 };
        Ok(format!("Ply{}", arguments.get_slice(0, count).repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, Py<PyTuple>)> {
        Ok((py.get_type::<PyPly>(), self.arguments(py)?.unbind()))
    }
}

impl PyPly {
    /// The object for a ply that was played. Steps and single jumps without a comment are shared.
    pub fn object(
        py: Python<'_>,
        color: Color,
        path: Route,
        comment: Option<&Bound<PyString>>,
    ) -> PyResult<Py<PyPly>> {
        let is_bare = comment.is_none() && path.holes().len() == 2;
        let shared = if is_bare { shared_ply(color, path.to_move()) } else { None };
        if let Some(ply) = shared.and_then(OnceLock::get) {
            return Ok(ply.clone_ref(py));
        }
        let comment = comment.map(|text| text.clone().unbind());
        let ply = Py::new(py, PyPly { color, path, comment })?;
        if let Some(shared) = shared {
            shared.get_or_init(|| ply.clone_ref(py));
        }
        Ok(ply)
    }

    /// The shared object for a step or a single jump, if it has been made.
    #[inline]
    pub fn shared(color: Color, chosen: Move) -> Option<&'static Py<PyPly>> {
        shared_ply(color, chosen)?.get()
    }

    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.color.name(), self.path.to_string(), self.comment(py)).into_pyobject(py)
    }
}

/// The cache entry for a ply, if `chosen` goes at most two holes along each axis.
#[inline]
fn shared_ply(color: Color, chosen: Move) -> Option<&'static OnceLock<Py<PyPly>>> {
    type ByOffset = [[OnceLock<Py<PyPly>>; 5]; 5];
    static PLIES: LazyLock<Vec<ByOffset>> = LazyLock::new(|| {
        let empty = |_| [const { [const { OnceLock::new() }; 5] }; 5];
        (0..Color::ALL.len() * HOLES).map(empty).collect()
    });
    let Move::Piece(origin, destination) = chosen else { return None };
    let ((q, r), (to_q, to_r)) = (origin.axial(), destination.axial());
    let by_offset = &PLIES[color as usize * HOLES + origin.number()];
    by_offset.get((to_r - r + 2) as usize)?.get((to_q - q + 2) as usize)
}

/// A `Move`, a `Ply`, text, a sequence of holes, or a dict with such a `path`, as in a view.
#[derive(Clone)]
pub enum MoveLike {
    /// The pass, or two holes. These have fast paths, and need no allocation.
    Move(Move),
    /// An exact path.
    Route(Route),
}

from_python!(MoveLike, |value| {
    if let Ok(chosen) = value.cast_exact::<PyMove>() {
        return Ok(MoveLike::Move(chosen.get().0));
    }
    let route = read_route(value)?;
    Ok(if route.holes().len() > 2 {
        MoveLike::Route(route)
    } else {
        MoveLike::Move(route.to_move())
    })
});

impl From<MoveLike> for Route {
    fn from(chosen: MoveLike) -> Route {
        match chosen {
            MoveLike::Move(chosen) => chosen.into(),
            MoveLike::Route(route) => route,
        }
    }
}

fn read_route(value: &Bound<'_, PyAny>) -> PyResult<Route> {
    if let Ok(text) = value.cast::<PyString>() {
        return text.to_string_lossy().parse().map_err(Raise::raise);
    }
    if let Ok(ply) = value.cast::<PyPly>() {
        return Ok(ply.get().path.clone());
    }
    let entry = value.cast::<PyDict>().map_or(Ok(None), |dict| dict.get_item("path"))?;
    let path = entry.as_ref().unwrap_or(value);
    let is_unordered = path.is_instance_of::<PySet>() || path.is_instance_of::<PyFrozenSet>();
    let Some(items) = hole_items(path).filter(|_| !is_unordered) else {
        return Err(NotationError::new_err(format!(
            "{} is not a move: give a Move, text such as c2-e8, a sequence of holes, or a dict \
             with those as its path",
            brief(value)
        )));
    };
    Route::new(read_holes(items, Route::MAX_HOLES)?).map_err(Raise::raise)
}
