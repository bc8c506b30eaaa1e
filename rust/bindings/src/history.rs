//! The state of a `Game`, kept here so that a move is one native call.
//!
//! Threads may share it, and the GIL is its only lock. So it is never borrowed while a Python
//! object is made or dropped, which can run any code and let another thread in. A change that
//! needs a new object makes it first, and starts again if the revision has changed meanwhile.

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use sternhalma_core::{Color, Move, Position, Route};

use crate::convert::{self, Arg};
use crate::errors::{IllegalMoveError, Raise, SetupError, brief};
use crate::moves::{PyMove, PyPly, route};
use crate::position::PyPosition;

/// The termination, the winner, and who conceded.
#[derive(Clone, Copy)]
struct Outcome(&'static str, Option<Color>, Option<Color>);

impl Outcome {
    fn refuse(self, refused: &str) -> PyErr {
        let message = format!("{refused}: the game is over ({})", self.0);
        IllegalMoveError::new_err((message, "game_over"))
    }
}

/// The plies of a game, those that can be redone, and how it ended.
#[pyclass(module = "sternhalma._native")]
pub struct History {
    current: Position,
    /// Those that are played, and then those that were undone.
    plies: Vec<Py<PyPly>>,
    played: usize,
    /// The start and the positions after the first plies, as far as anyone has asked for them.
    positions: Vec<Py<PyPosition>>,
    max_plies: Option<usize>,
    concession: Option<Outcome>,
    revision: u64,
}

type This<'a, 'py> = &'a Bound<'py, History>;
type Undone = (Vec<Py<PyPly>>, Vec<Py<PyPosition>>);

#[pymethods]
impl History {
    #[new]
    fn new(start: Py<PyPosition>, max_plies: Option<usize>) -> History {
        let (current, plies, positions) = (start.get().0, Vec::new(), vec![start]);
        History { current, plies, played: 0, positions, max_plies, concession: None, revision: 0 }
    }

    fn __len__(&self) -> usize {
        self.played
    }

    /// The positions are made first, or else each copy would have to make its own.
    fn copy(this: This) -> PyResult<History> {
        let history = History::with_positions(this)?;
        let plies = shared(this.py(), &history.plies);
        Ok(History { plies, positions: shared(this.py(), &history.positions), ..*history })
    }

    fn start(this: This) -> Py<PyPosition> {
        this.borrow().positions[0].clone_ref(this.py())
    }

    fn position(this: This) -> PyResult<Py<PyPosition>> {
        let history = History::with_positions(this)?;
        Ok(history.positions[history.played].clone_ref(this.py()))
    }

    fn positions<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyTuple>> {
        let history = History::with_positions(this)?;
        let positions = shared(this.py(), &history.positions[..=history.played]);
        drop(history);
        PyTuple::new(this.py(), positions)
    }

    fn plies<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyTuple>> {
        let history = this.borrow();
        let plies = shared(this.py(), &history.plies[..history.played]);
        drop(history);
        PyTuple::new(this.py(), plies)
    }

    /// The plies that can be redone, the next one first.
    fn undone(this: This) -> Vec<Py<PyPly>> {
        let history = this.borrow();
        shared(this.py(), &history.plies[history.played..])
    }

    fn turn<'py>(this: This<'_, 'py>) -> PyResult<&'py Py<PyAny>> {
        let turn = this.borrow().current.turn();
        convert::color_to_python(this.py(), turn)
    }

    /// The termination, the winner and who conceded, or `None` while the game goes on.
    fn outcome<'py>(this: This<'_, 'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let (py, outcome) = (this.py(), this.borrow().ending());
        let Some(Outcome(termination, winner, loser)) = outcome else { return Ok(None) };
        let member = |color: Option<_>| color.map(|c| convert::color_to_python(py, c)).transpose();
        (termination, member(winner)?, member(loser)?).into_pyobject(py).map(Some)
    }

    fn legal_moves<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyList>> {
        let history = this.borrow();
        let (position, is_barred) = (PyPosition(history.current), history.is_barred());
        drop(history);
        if is_barred { Ok(PyList::empty(this.py())) } else { position.legal_moves(this.py()) }
    }

    /// A `Ply` keeps its comment, unless another is given.
    fn play(this: This, r#move: Arg, comment: Option<Arg>) -> PyResult<Py<PyPly>> {
        if let (Ok(chosen), None) = (r#move.cast_exact::<PyMove>(), comment)
            && let Some(ply) = this.borrow_mut().play_direct(this.py(), chosen.get().0)
        {
            return Ok(ply);
        }
        let comment = match comment {
            Some(comment) => Some(comment.cast::<PyString>().map_err(|_| {
                SetupError::new_err(format!(
                    "the comment must be text, not {}; a move is one argument, as in play((4, 17))",
                    brief(comment)
                ))
            })?),
            None => (r#move.cast_exact::<PyPly>().ok())
                .and_then(|ply| ply.get().comment.as_ref())
                .map(|comment| comment.bind(this.py())),
        };
        History::play_route(this, route(r#move)?, comment)
    }

    /// Plays `moves` as far as they are legal, with the comments for their indexes.
    fn play_all(this: This, moves: &Bound<PyList>, comments: &Bound<PyDict>) -> PyResult<()> {
        let may_be_slow = this.borrow().current.rules().may_be_slow();
        for (index, text) in moves.iter().enumerate() {
            if may_be_slow {
                this.py().check_signals()?;
            }
            let comment = if comments.is_empty() { None } else { comments.get_item(index)? };
            History::play(this, &text, comment.as_ref())?;
        }
        Ok(())
    }

    fn undo(this: This) -> PyResult<Py<PyPly>> {
        let mut history = History::with_positions(this)?;
        let last = history.played.checked_sub(1);
        let last = last.ok_or_else(|| PyIndexError::new_err("there is no ply to undo"))?;
        history.current = history.positions[last].get().0;
        (history.played, history.concession) = (last, None);
        history.revision += 1;
        Ok(history.plies[last].clone_ref(this.py()))
    }

    fn redo(this: This) -> PyResult<Py<PyPly>> {
        let mut history = this.borrow_mut();
        let next = history.plies.get(history.played).map(|ply| ply.clone_ref(this.py()));
        let next = next.ok_or_else(|| PyIndexError::new_err("there is no ply to redo"))?;
        history.advance(next.get().path.to_move());
        Ok(next)
    }

    /// `index` is an integer, and counts from the end if it is negative.
    fn annotate(this: This, comment: &Bound<PyString>, index: Arg) -> PyResult<Py<PyPly>> {
        let (py, number) = (this.py(), index.extract::<isize>().unwrap_or(isize::MAX));
        loop {
            let history = this.borrow();
            let (played, revision) = (history.played, history.revision);
            let at = if number < 0 { played.wrapping_add_signed(number) } else { number as usize };
            let old = history.plies[..played].get(at).map(|ply| ply.clone_ref(py));
            drop(history);
            let refuse = || PyIndexError::new_err(format!("there is no ply {index} to annotate"));
            let old = old.ok_or_else(refuse)?;
            let new = PyPly::object(py, old.get().color, old.get().path.clone(), Some(comment))?;
            if let Some(mut history) = History::unchanged(this, revision) {
                history.plies[at] = new.clone_ref(py);
                return Ok(new);
            }
        }
    }

    /// Ends the game. Unless `is_known`, it does not keep who conceded.
    fn concede(
        this: This,
        color: Arg,
        is_forfeit: bool,
        winner: Option<Arg>,
        is_known: bool,
    ) -> PyResult<()> {
        let (color, winner) = (convert::color(color)?, winner.map(convert::color).transpose()?);
        let termination = if is_forfeit { "forfeit" } else { "resignation" };
        let mut history = this.borrow_mut();
        if let Some(outcome) = history.ending() {
            return Err(outcome.refuse(&format!("{color} cannot concede")));
        }
        history.concession = Some(Outcome(termination, winner, is_known.then_some(color)));
        history.revision += 1;
        let undone = history.take_undone();
        drop((history, undone));
        Ok(())
    }
}

impl History {
    fn ending(&self) -> Option<Outcome> {
        let won = self.current.winner().map(|winner| Outcome("finished", Some(winner), None));
        let truncated = self.is_barred().then_some(Outcome("truncated", None, None));
        self.concession.or(won).or(truncated)
    }

    /// Whether a concession or the ply limit bars moves. After a win, the position refuses them.
    fn is_barred(&self) -> bool {
        self.concession.is_some() || self.max_plies == Some(self.played)
    }

    /// Plays the kind of move that loops are mostly made of, which needs no new object.
    fn play_direct(&mut self, py: Python<'_>, chosen: Move) -> Option<Py<PyPly>> {
        if self.played < self.plies.len() || self.is_barred() || !self.current.is_direct(chosen) {
            return None;
        }
        let ply = PyPly::shared(self.current.turn(), chosen)?;
        self.plies.push(ply.clone_ref(py));
        self.advance(chosen);
        Some(ply.clone_ref(py))
    }

    fn play_route(
        this: This,
        mut route: Route,
        comment: Option<&Bound<PyString>>,
    ) -> PyResult<Py<PyPly>> {
        let (py, chosen, is_exact) = (this.py(), route.to_move(), route.holes().len() > 2);
        loop {
            let history = this.borrow();
            if history.is_barred()
                && let Some(outcome) = history.ending()
            {
                return Err(outcome.refuse(&format!("{chosen} is illegal")));
            }
            let (before, revision) = (PyPosition(history.current), history.revision);
            drop(history);
            let path = before.consult(py, |position| position.resolve(route));
            let ply = PyPly::object(py, before.0.turn(), path.map_err(Raise::raise)?, comment)?;
            if let Some(mut history) = History::unchanged(this, revision) {
                let undone = history.take_undone();
                history.plies.push(ply.clone_ref(py));
                history.advance(chosen);
                drop((history, undone));
                return Ok(ply);
            }
            route = if is_exact { ply.get().path.clone() } else { chosen.into() };
        }
    }

    fn advance(&mut self, chosen: Move) {
        self.current.advance(chosen);
        self.played += 1;
        self.revision += 1;
    }

    /// Forgets what could be redone. The caller drops it once the borrow has ended.
    fn take_undone(&mut self) -> Option<Undone> {
        // Whatever was undone has its positions.
        (self.played < self.plies.len())
            .then(|| (self.plies.split_off(self.played), self.positions.split_off(self.played + 1)))
    }

    /// The history for a change, unless another came first.
    fn unchanged<'py>(this: This<'_, 'py>, revision: u64) -> Option<PyRefMut<'py, History>> {
        let mut history = Some(this.borrow_mut()).filter(|history| history.revision == revision)?;
        history.revision += 1;
        Some(history)
    }

    /// The history, once it has an object for every position up to the current one.
    fn with_positions<'py>(this: This<'_, 'py>) -> PyResult<PyRefMut<'py, History>> {
        loop {
            let history = this.borrow_mut();
            let (last, revision) = (history.positions.len() - 1, history.revision);
            if last >= history.played {
                return Ok(history);
            }
            let chosen = history.plies[last].get().path.to_move();
            let next = PyPosition(history.positions[last].get().0.play_unchecked(chosen));
            drop(history);
            let next = Py::new(this.py(), next)?;
            if let Some(mut history) = History::unchanged(this, revision) {
                history.positions.push(next);
            }
        }
    }
}

fn shared<T>(py: Python<'_>, objects: &[Py<T>]) -> Vec<Py<T>> {
    objects.iter().map(|object| object.clone_ref(py)).collect()
}
