//! The class `Position`, and positions as arguments.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyMapping, PyString, PyTuple, PyType};
use sternhalma_core::{
    Color, Hole, JumpChains, MAX_PIECES_ANY_CAMP, Perft, PerftError, Position, Route,
};

use crate::convert::{
    PyColor, PyHole, PyHoleSet, PyRules, color_tuple, from_python, hole_items, hole_tuple,
    read_holes,
};
use crate::errors::{NotationError, Raise, SetupError, brief};
use crate::moves::{Interned, MoveLike, move_list};
use crate::settings::{DivideDepth, OnProgress, PerftDepth, PerftHashMb, Players, Threads};
use crate::watch::{detached_if_slow, watched};

/// An immutable, hashable position: the pieces, the colour to move, and the rules.
///
/// A method that takes a move accepts a `Move`, a `Ply`, text, or a sequence of holes.
///
/// ```pycon
/// >>> from sternhalma import Position
/// >>> position = Position.start(3).play("c2-e8")
/// >>> position.turn, position.count_moves()
/// (<Color.GREEN: 'green'>, 14)
/// >>> Position.from_fen(position.fen()) == position
/// True
///
/// ```
#[pyclass(name = "Position", module = "sternhalma", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyPosition(pub Position);

impl PyPosition {
    fn seated(&self, PyColor(color): PyColor) -> PyResult<Color> {
        self.0.check_seated(color).map(|()| color).map_err(Raise::raise)
    }
}

#[pymethods]
impl PyPosition {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<PyTuple>, _kwargs: Option<&Bound<PyDict>>) -> PyResult<Self> {
        Err(PyTypeError::new_err("make a Position with Position.start, from_fen or from_pieces"))
    }

    /// The start of a game for 2, 3, 4 or 6 players.
    #[classmethod]
    #[pyo3(signature = (players = None, rules = None), text_signature = "($cls, players=2, rules=None)")]
    fn start(
        _class: &Bound<'_, PyType>,
        players: Option<Players>,
        rules: Option<PyRules>,
    ) -> PyResult<Self> {
        let players = players.map_or(2, |players| players.0);
        Position::start(players, PyRules::or_standard(rules)).map(Self).map_err(Raise::raise)
    }

    /// The position that a FEN describes.
    #[classmethod]
    fn from_fen(_class: &Bound<'_, PyType>, text: &Bound<'_, PyAny>) -> PyResult<Self> {
        // `pickle` never checks for Ctrl-C, and a batch may hold millions of positions.
        text.py().check_signals()?;
        let refuse = |_| NotationError::new_err(format!("a FEN is text, not {}", brief(text)));
        let text = text.cast::<PyString>().map_err(refuse)?;
        text.to_string_lossy().parse().map(Self).map_err(Raise::raise)
    }

    /// The position with the holes given for each colour. The first in turn order moves by default.
    ///
    /// Under `play_on`, `places` lists the colours that have already finished, in their order.
    #[classmethod]
    #[pyo3(signature = (pieces, turn = None, rules = None, *, places = None))]
    fn from_pieces(
        _class: &Bound<'_, PyType>,
        pieces: Pieces,
        turn: Option<PyColor>,
        rules: Option<PyRules>,
        places: Option<Places>,
    ) -> PyResult<Self> {
        let first = pieces.0.iter().map(|&(color, _)| color).min().unwrap_or(Color::Red);
        let (turn, rules) = (turn.map_or(first, |turn| turn.0), PyRules::or_standard(rules));
        let places = places.unwrap_or_default();
        Position::with_places(pieces.0, turn, rules, &places.0).map(Self).map_err(Raise::raise)
    }

    /// The position as one line of text.
    fn fen(&self) -> String {
        self.0.to_string()
    }

    /// The colour to move.
    #[getter]
    fn turn(&self) -> PyColor {
        PyColor(self.0.turn())
    }

    /// The colours on the board, in turn order from the top corner.
    #[getter]
    fn colors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        color_tuple(py, self.0.colors())
    }

    /// The colours that have finished, the first place first. Without `play_on`, only a winner.
    #[getter]
    fn places<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        color_tuple(py, self.0.places())
    }

    /// Whether the mover has finished while others play on, for places or for its team.
    ///
    /// It can only pass, which a program can play without asking. A blocked colour does not count.
    #[getter]
    fn is_auto_pass(&self) -> bool {
        self.0.is_auto_pass()
    }

    /// The rules in force.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.0.rules())
    }

    /// The colour that has won, or `None`. Under `play_on` there is none until all are placed.
    #[getter]
    fn winner(&self) -> Option<PyColor> {
        self.0.winner().map(PyColor)
    }

    /// The holes where `color` stands, sorted.
    fn pieces(&self, color: PyColor) -> PyHoleSet {
        PyHoleSet(self.0.piece_set(color.0))
    }

    /// `color` and its partners, in turn order from red. Without teams, the colour alone.
    fn team<'py>(&self, py: Python<'py>, color: PyColor) -> PyResult<Bound<'py, PyTuple>> {
        color_tuple(py, self.0.team(self.seated(color)?))
    }

    /// The fewest steps that bring all of `color` into its target on an otherwise empty board.
    fn distance(&self, color: PyColor) -> PyResult<u32> {
        Ok(self.0.distance(self.seated(color)?))
    }

    /// The position reflected left to right. No colour but red and blue may be in it.
    fn mirror(&self) -> PyResult<PyPosition> {
        self.0.mirror().map(PyPosition).map_err(Raise::raise)
    }

    /// The colour of the piece on `hole`, or `None`.
    fn color_at(&self, hole: PyHole) -> Option<PyColor> {
        self.0.color_at(hole.0).map(PyColor)
    }

    /// Every legal move, sorted by origin and then destination.
    ///
    /// It is `[Move.PASS]` if the mover has no other move, and empty if the game is won.
    /// `encoding.legal_actions` gives their actions, in the same order.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        move_list(py, &detached_if_slow(py, self.0.rules(), || self.0.moves()))
    }

    /// The number of legal moves, without making the list.
    fn count_moves(&self, py: Python<'_>) -> usize {
        detached_if_slow(py, self.0.rules(), || self.0.moves().count())
    }

    /// The holes where the piece on `origin` can end a move, sorted.
    ///
    /// There are none unless the mover has a piece there and the game goes on.
    fn destinations(&self, py: Python<'_>, origin: PyHole) -> PyHoleSet {
        let destinations = || self.0.moves().destinations_from(origin.0);
        PyHoleSet(detached_if_slow(py, self.0.rules(), destinations))
    }

    /// Whether `move` can be played. Something that is no move at all raises `NotationError`.
    fn is_legal(&self, py: Python<'_>, r#move: MoveLike) -> bool {
        detached_if_slow(py, self.0.rules(), || self.0.check(&r#move.into()).is_ok())
    }

    /// The canonical path of a legal move: the fewest jumps, then the lowest hole numbers.
    ///
    /// The path of the pass is `()`.
    fn path<'py>(&self, py: Python<'py>, r#move: MoveLike) -> PyResult<Bound<'py, PyTuple>> {
        let path = detached_if_slow(py, self.0.rules(), || self.0.canonicalize(&r#move.into()));
        hole_tuple(py, path.map_err(Raise::raise)?.holes())
    }

    /// A lazy iterator over every legal chain of jumps from `origin`, as tuples of hole numbers.
    ///
    /// The chains come in sorted order, and the iterator takes constant memory.
    fn jump_chains(&self, origin: PyHole) -> PyJumpChains {
        PyJumpChains(self.0.jump_chains(origin.0))
    }

    /// The position after `move`.
    fn play(&self, py: Python<'_>, r#move: MoveLike) -> PyResult<Self> {
        if let MoveLike::Move(chosen) = r#move
            && !self.0.rules().may_be_slow()
            && self.0.is_legal(chosen)
        {
            return Ok(Self(self.0.play_unchecked(chosen)));
        }
        let next = detached_if_slow(py, self.0.rules(), || self.0.play(&r#move.into()));
        next.map(Self).map_err(Raise::raise)
    }

    /// The number of sequences of `depth` moves, for a depth of up to 20.
    ///
    /// `threads` is at most 1,024, and `None` means every core. `hash_mb` is the size of a hash
    /// table, up to 1,048,576 MiB. It stores whole positions, so a collision cannot change a count.
    /// `progress(done, total)` is called about 20 times a second. A count that does not fit in
    /// 64 bits raises `SetupError`.
    #[pyo3(
        signature = (depth, threads = None, hash_mb = None, *, progress = None),
        text_signature = "($self, depth, threads=None, hash_mb=0, *, progress=None)"
    )]
    fn perft(
        &self,
        py: Python<'_>,
        depth: PerftDepth,
        threads: Option<Threads>,
        hash_mb: Option<PerftHashMb>,
        progress: Option<OnProgress>,
    ) -> PyResult<u64> {
        self.run_perft(py, depth.0, threads, hash_mb, progress, |perft| perft.count(&self.0))
    }

    /// Perft split by the first move. It takes the same arguments.
    #[pyo3(
        signature = (depth, threads = None, hash_mb = None, *, progress = None),
        text_signature = "($self, depth, threads=None, hash_mb=0, *, progress=None)"
    )]
    fn divide<'py>(
        &self,
        py: Python<'py>,
        depth: DivideDepth,
        threads: Option<Threads>,
        hash_mb: Option<PerftHashMb>,
        progress: Option<OnProgress>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let counts =
            self.run_perft(py, depth.0, threads, hash_mb, progress, |perft| perft.divide(&self.0))?;
        counts.into_iter().map(|(first, count)| (Interned(first), count)).into_py_dict(py)
    }

    /// The pieces and the legal moves as plain data, as in JavaScript and over HTTP.
    fn view<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("sternhalma._views")?.call_method1("position_view", (this,))
    }

    /// The board as SVG, with the path of a legal `move` on it and a ring on each of `marks`.
    #[pyo3(signature = (r#move = None, *, marks = None, size = None))]
    fn svg<'py>(
        this: &Bound<'py, Self>,
        r#move: Option<MoveLike>,
        marks: Option<&Bound<'py, PyAny>>,
        size: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, position) = (this.py(), &this.get().0);
        let resolve = || r#move.map(|chosen| position.resolve(chosen.into())).transpose();
        let path = detached_if_slow(py, position.rules(), resolve).map_err(Raise::raise)?;
        let path = hole_tuple(py, path.as_ref().map_or(&[], Route::holes))?;
        py.import("sternhalma._drawing")?.call_method1("position_svg", (this, path, marks, size))
    }

    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        Self::svg(this, None, None, None)
    }

    fn __str__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("sternhalma._drawing")?.call_method1("position_text", (this,))
    }

    fn __repr__(&self) -> String {
        format!("Position.from_fen('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        py.check_signals()?;
        Ok((py.get_type::<Self>().getattr("from_fen")?, (self.fen(),)))
    }
}

impl PyPosition {
    fn run_perft<T: Send>(
        &self,
        py: Python<'_>,
        depth: u32,
        threads: Option<Threads>,
        hash_mb: Option<PerftHashMb>,
        report: Option<OnProgress>,
        run: impl FnOnce(Perft) -> Result<T, PerftError> + Send,
    ) -> PyResult<T> {
        let hash_mb = hash_mb.map_or(0, |size| size.0);
        let is_instant = depth <= 3 && hash_mb == 0 && !self.0.rules().may_be_slow();
        if is_instant && report.is_none() {
            return run(Perft { threads: 1, ..Perft::new(depth) }).map_err(Raise::raise);
        }
        let perft =
            Perft { threads: Threads::or_every_core(threads), hash_mb, ..Perft::new(depth) };
        watched(py, report, |progress| run(Perft { progress: Some(progress), ..perft }))?
            .map_err(Raise::raise)
    }
}

/// A `Position` that a user passes. The error for anything else says where to find one.
pub struct PositionArg(pub Position);

from_python!(PositionArg, |value| {
    let position = value.cast::<PyPosition>().map_err(|_| {
        let value = brief(value);
        SetupError::new_err(format!("this takes a Position, such as game.position, not {value}"))
    })?;
    Ok(PositionArg(position.get().0))
});

/// A mapping from each colour to its holes.
struct Pieces(Vec<(Color, Hole)>);

from_python!(Pieces, |value| {
    let refuse = || {
        let value = brief(value);
        SetupError::new_err(format!("pieces must map each colour to a list of holes, not {value}"))
    };
    let mut pieces = Vec::new();
    for item in value.cast::<PyMapping>().map_err(|_| refuse())?.items()? {
        let PyColor(color) = item.get_item(0)?.extract()?;
        let items = hole_items(&item.get_item(1)?).ok_or_else(refuse)?;
        pieces
            .extend(read_holes(items, MAX_PIECES_ANY_CAMP)?.into_iter().map(|hole| (color, hole)));
    }
    Ok(Pieces(pieces))
});

/// A list of the colours that have finished.
#[derive(Default)]
struct Places(Vec<Color>);

from_python!(Places, |value| {
    if !value.is_instance_of::<PyList>() && !value.is_instance_of::<PyTuple>() {
        let value = brief(value);
        return Err(SetupError::new_err(format!("places must be a list of colours, not {value}")));
    }
    let items = value.try_iter()?.take(Color::ALL.len() + 1);
    items.map(|item| Ok(item?.extract::<PyColor>()?.0)).collect::<PyResult<_>>().map(Places)
});

#[pyclass(name = "_JumpChains", module = "sternhalma")]
struct PyJumpChains(JumpChains);

#[pymethods]
impl PyJumpChains {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        // A consumer such as `list` runs no bytecode, so it would never notice Ctrl-C.
        py.check_signals()?;
        self.0.next_chain().map(|chain| hole_tuple(py, chain)).transpose()
    }
}
