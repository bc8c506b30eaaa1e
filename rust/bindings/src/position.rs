//! `Position`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyMapping, PyString, PyTuple, PyType};
use sternhalma_core::{Color, Hole, JumpChains, MAX_PIECES_ANY_CAMP, Perft, PerftError, Position};

use crate::convert::{self, Arg};
use crate::errors::{NotationError, Raise, SetupError, brief};
use crate::moves::{Interned, PyMove, PyPly, move_list, route};
use crate::watch::watched;

/// An immutable position: the pieces, the colour to move, and the rules.
#[pyclass(name = "Position", module = "sternhalma", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyPosition(pub Position);

#[pymethods]
impl PyPosition {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: Arg, _kwargs: Option<Arg>) -> PyResult<Self> {
        Err(PyTypeError::new_err("make a Position with Position.start, from_fen or from_pieces"))
    }

    /// The start of a game for 2, 3, 4 or 6 players.
    #[classmethod]
    #[pyo3(signature = (players = None, rules = None), text_signature = "($cls, players=2, rules=None)")]
    fn start(
        _class: &Bound<'_, PyType>,
        players: Option<Arg>,
        rules: Option<Arg>,
    ) -> PyResult<Self> {
        let players = players.map_or(Ok(2), convert::players)?;
        Position::start(players, convert::rules(rules)?).map(Self).map_err(Raise::raise)
    }

    /// The position that a FEN describes.
    #[classmethod]
    fn from_fen(_class: &Bound<'_, PyType>, text: Arg) -> PyResult<Self> {
        // `pickle` never looks for Ctrl-C, and a batch may hold millions of positions.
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
        pieces: Arg,
        turn: Option<Arg>,
        rules: Option<Arg>,
        places: Option<Arg>,
    ) -> PyResult<Self> {
        let pieces = placements(pieces)?;
        let first = pieces.iter().map(|&(color, _)| color).min().unwrap_or(Color::Red);
        let turn = turn.map_or(Ok(first), convert::color)?;
        let (rules, places) =
            (convert::rules(rules)?, places.map_or(Ok(Vec::new()), placed_colors)?);
        Position::with_places(pieces, turn, rules, &places).map(Self).map_err(Raise::raise)
    }

    /// The position as one line of text.
    fn fen(&self) -> String {
        self.0.to_string()
    }

    /// The colour to move.
    #[getter]
    fn turn<'py>(&self, py: Python<'py>) -> PyResult<&'py Py<PyAny>> {
        convert::color_to_python(py, self.0.turn())
    }

    /// The colours on the board, in turn order from the top corner.
    #[getter]
    fn colors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        convert::colors_to_python(py, self.0.colors())
    }

    /// The colours that have finished, the first place first. Without `play_on`, only a winner.
    #[getter]
    fn places<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        convert::colors_to_python(py, self.0.places())
    }

    /// The rules in force.
    #[getter]
    fn rules<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::rules_to_python(py, self.0.rules())
    }

    /// The colour that has won, or `None`. Under `play_on` there is none until all are placed.
    #[getter]
    fn winner<'py>(&self, py: Python<'py>) -> PyResult<Option<&'py Py<PyAny>>> {
        self.0.winner().map(|color| convert::color_to_python(py, color)).transpose()
    }

    /// The holes where `color` stands, sorted.
    fn pieces<'py>(&self, py: Python<'py>, color: Arg) -> PyResult<Bound<'py, PyTuple>> {
        convert::set_to_python(py, self.0.piece_set(convert::color(color)?))
    }

    /// The colour of the piece on `hole`, or `None`.
    fn color_at<'py>(&self, py: Python<'py>, hole: Arg) -> PyResult<Option<&'py Py<PyAny>>> {
        let owner = self.0.color_at(convert::hole(hole)?);
        owner.map(|color| convert::color_to_python(py, color)).transpose()
    }

    /// Every legal move, sorted by origin and then destination. A forced pass is `[Move.PASS]`.
    ///
    /// `encoding.legal_actions` gives their actions, in the same order.
    pub fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        move_list(py, &self.consult(py, Position::moves))
    }

    /// The number of legal moves, without making the list.
    fn count_moves(&self, py: Python<'_>) -> usize {
        self.consult(py, |position| position.moves().count())
    }

    /// The holes where the mover's piece on `origin` can end a move, sorted.
    fn destinations<'py>(&self, py: Python<'py>, origin: Arg) -> PyResult<Bound<'py, PyTuple>> {
        let origin = convert::hole(origin)?;
        let holes = self.consult(py, |position| position.moves().destinations_from(origin));
        convert::set_to_python(py, holes)
    }

    /// Whether `move` can be played. Something that is no move at all raises `NotationError`.
    fn is_legal(&self, py: Python<'_>, r#move: Arg) -> PyResult<bool> {
        let route = route(r#move)?;
        Ok(self.consult(py, |position| position.check(&route).is_ok()))
    }

    /// The canonical path of a legal move: the fewest jumps, then the lowest hole numbers.
    fn path<'py>(&self, py: Python<'py>, r#move: Arg) -> PyResult<Bound<'py, PyTuple>> {
        let route = route(r#move)?;
        let path = self.consult(py, |position| position.canonicalize(&route));
        convert::holes_to_python(py, path.map_err(Raise::raise)?.holes())
    }

    /// A lazy iterator over every legal chain of jumps from `origin`, as tuples of hole numbers.
    fn jump_chains(&self, origin: Arg) -> PyResult<PyJumpChains> {
        Ok(PyJumpChains(self.0.jump_chains(convert::hole(origin)?)))
    }

    /// The position after `move`: a `Move`, text, or a sequence of holes.
    fn play(&self, py: Python<'_>, r#move: Arg) -> PyResult<Self> {
        // A legal `Move` is the case that loops are made of, and it needs no route.
        if let Ok(chosen) = r#move.cast_exact::<PyMove>().map(|chosen| chosen.get().0)
            && !self.0.rules().may_be_slow()
            && self.0.is_legal(chosen)
        {
            return Ok(Self(self.0.play_unchecked(chosen)));
        }
        let route = route(r#move)?;
        self.consult(py, |position| position.play(&route)).map(Self).map_err(Raise::raise)
    }

    /// The ply that `move` would be, with its full path.
    fn _ply(&self, py: Python<'_>, r#move: Arg) -> PyResult<Py<PyPly>> {
        let route = route(r#move)?;
        let path = self.consult(py, |position| position.resolve(route)).map_err(Raise::raise)?;
        PyPly::object(py, self.0.turn(), path, None)
    }

    /// The number of sequences of `depth` moves.
    ///
    /// `threads=None` means every core, and `hash_mb` is the size of an optional hash table.
    /// `progress` is called now and then with the parts of the work done and planned.
    #[pyo3(
        signature = (depth, threads = None, hash_mb = None, *, progress = None),
        text_signature = "($self, depth, threads=None, hash_mb=0, *, progress=None)"
    )]
    fn perft(
        &self,
        depth: Arg,
        threads: Option<Arg>,
        hash_mb: Option<Arg>,
        progress: Option<Arg>,
    ) -> PyResult<u64> {
        let settings = perft_settings(depth, 0, threads, hash_mb)?;
        self.run_perft(depth.py(), settings, progress, |perft| perft.count(&self.0))
    }

    /// Perft split by the first move. It takes the same arguments.
    #[pyo3(
        signature = (depth, threads = None, hash_mb = None, *, progress = None),
        text_signature = "($self, depth, threads=None, hash_mb=0, *, progress=None)"
    )]
    fn divide<'py>(
        &self,
        depth: Arg<'_, 'py>,
        threads: Option<Arg>,
        hash_mb: Option<Arg>,
        progress: Option<Arg>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, settings) = (depth.py(), perft_settings(depth, 1, threads, hash_mb)?);
        let counts = PyDict::new(py);
        for (first, count) in
            self.run_perft(py, settings, progress, |perft| perft.divide(&self.0))?
        {
            counts.set_item(Interned(first), count)?;
        }
        Ok(counts)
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
    /// The position that an argument has to be.
    pub fn of<'a>(value: Arg<'a, '_>) -> PyResult<&'a PyPosition> {
        value.cast::<PyPosition>().map(Bound::get).map_err(|_| {
            let value = brief(value);
            SetupError::new_err(format!(
                "this takes a Position, such as game.position, not {value}"
            ))
        })
    }

    /// Asks the rules. Only `finish_chains` can take long enough to be worth releasing the GIL.
    pub fn consult<T: Send>(&self, py: Python<'_>, ask: impl FnOnce(&Position) -> T + Send) -> T {
        if self.0.rules().may_be_slow() { py.detach(|| ask(&self.0)) } else { ask(&self.0) }
    }

    fn run_perft<T: Send>(
        &self,
        py: Python<'_>,
        settings: Perft,
        report: Option<Arg>,
        run: impl FnOnce(Perft) -> Result<T, PerftError> + Send,
    ) -> PyResult<T> {
        let is_instant =
            settings.depth <= 3 && settings.hash_mb == 0 && !self.0.rules().may_be_slow();
        let outcome = if is_instant && report.is_none() {
            run(Perft { threads: 1, ..settings })
        } else {
            watched(py, report, |progress| run(Perft { progress: Some(progress), ..settings }))?
        };
        outcome.map_err(Raise::raise)
    }
}

fn perft_settings(
    depth: Arg,
    least_depth: u64,
    threads: Option<Arg>,
    hash_mb: Option<Arg>,
) -> PyResult<Perft<'static>> {
    let depth = convert::number("depth", depth, least_depth..=Perft::MAX_DEPTH.into())?;
    let table_size = |size| convert::number("hash_mb", size, 0..=Perft::MAX_HASH_MB as u64);
    Ok(Perft {
        threads: convert::threads(threads)?,
        hash_mb: hash_mb.map_or(Ok(0), table_size)? as usize,
        ..Perft::new(depth as u32)
    })
}

fn placed_colors(places: Arg) -> PyResult<Vec<Color>> {
    if !places.is_instance_of::<PyList>() && !places.is_instance_of::<PyTuple>() {
        let places = brief(places);
        return Err(SetupError::new_err(format!("places must be a list of colours, not {places}")));
    }
    places.try_iter()?.take(Color::ALL.len() + 1).map(|color| convert::color(&color?)).collect()
}

fn placements(pieces: Arg) -> PyResult<Vec<(Color, Hole)>> {
    let refuse = |value| {
        let value = brief(value);
        SetupError::new_err(format!("pieces must map each colour to a list of holes, not {value}"))
    };
    let mut placed = Vec::new();
    for item in pieces.cast::<PyMapping>().map_err(|_| refuse(pieces))?.items()? {
        let (color, holes) = (convert::color(&item.get_item(0)?)?, item.get_item(1)?);
        let holes = convert::hole_items(&holes).ok_or_else(|| refuse(pieces))?;
        for hole in holes.take(MAX_PIECES_ANY_CAMP + 1) {
            placed.push((color, convert::hole(&hole?)?));
        }
    }
    Ok(placed)
}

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
        self.0.next_chain().map(|chain| convert::holes_to_python(py, chain)).transpose()
    }
}
