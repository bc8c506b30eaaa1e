//! The plies of a Python `Game`, with undo and redo, around the core's game state.
//!
//! Threads may share a history, and the GIL is its only lock. So no Python code may run while it is
//! borrowed, because that could switch threads. Making an object can start the garbage collector,
//! and dropping one can run a `__del__`, so both happen outside the borrow. See [`prepare`].

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString, PyTuple};
use sternhalma_core::{Concession, Game, Move, Outcome, Position};

use crate::convert::{PyColor, color_tuple};
use crate::errors::{Raise, SetupError, brief};
use crate::moves::{MoveLike, PyPly, move_list};
use crate::position::PyPosition;
use crate::settings::PyAtLimit;
use crate::watch::detached_if_slow;

/// A game's state, its plies, and those that can be redone.
#[pyclass(module = "sternhalma._native")]
pub struct History {
    pub game: Game,
    /// The plies that were played, followed by those that were undone.
    plies: Vec<Py<PyPly>>,
    /// The start and the position after each ply, made only when they are first needed.
    positions: Vec<Py<PyPosition>>,
    /// Counts the changes, so that [`prepare`] notices another thread's.
    revision: u64,
}

/// Unlike `&self`, this holds no borrow while a method's result is converted.
type This<'a, 'py> = &'a Bound<'py, History>;
type Undone = (Vec<Py<PyPly>>, Vec<Py<PyPosition>>);

#[pymethods]
impl History {
    #[new]
    fn new(start: Py<PyPosition>, max_plies: Option<usize>, at_limit: PyAtLimit) -> PyResult<Self> {
        let game = Game::new(start.get().0, max_plies).with_at_limit(at_limit.0);
        let game = game.map_err(Raise::raise)?;
        Ok(History { game, plies: Vec::new(), positions: vec![start], revision: 0 })
    }

    fn __len__(&self) -> usize {
        self.game.plies()
    }

    /// The positions are made first, or else each copy would have to make its own.
    fn copy(this: This) -> PyResult<History> {
        let (py, history) = (this.py(), with_positions(this)?);
        let (plies, positions) = (cloned(py, &history.plies), cloned(py, &history.positions));
        Ok(History { plies, positions, ..*history })
    }

    fn start(&self, py: Python<'_>) -> Py<PyPosition> {
        self.positions[0].clone_ref(py)
    }

    fn position(this: This) -> PyResult<Py<PyPosition>> {
        let history = with_positions(this)?;
        Ok(history.positions[history.game.plies()].clone_ref(this.py()))
    }

    fn positions<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyTuple>> {
        let history = with_positions(this)?;
        let positions = cloned(this.py(), &history.positions[..=history.game.plies()]);
        drop(history);
        PyTuple::new(this.py(), positions)
    }

    fn plies<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyTuple>> {
        let history = this.borrow();
        let plies = cloned(this.py(), &history.plies[..history.game.plies()]);
        drop(history);
        PyTuple::new(this.py(), plies)
    }

    /// The plies that can be redone, the next one first.
    fn undone(this: This) -> Vec<Py<PyPly>> {
        let history = this.borrow();
        cloned(this.py(), &history.plies[history.game.plies()..])
    }

    fn max_plies(&self) -> Option<usize> {
        self.game.max_plies()
    }

    fn at_limit(&self) -> &'static str {
        self.game.at_limit().name()
    }

    fn plies_to_scoring(&self) -> Option<usize> {
        self.game.plies_to_scoring()
    }

    fn turn(this: This) -> PyColor {
        PyColor(this.borrow().game.position().turn())
    }

    fn is_over(&self) -> bool {
        self.game.is_over()
    }

    fn is_auto_pass(&self) -> bool {
        self.game.is_auto_pass()
    }

    fn termination(&self) -> Option<&'static str> {
        self.game.outcome().map(Outcome::termination)
    }

    fn winner(this: This) -> Option<PyColor> {
        this.borrow().game.outcome()?.winner().map(PyColor)
    }

    fn conceded_by(this: This) -> Option<PyColor> {
        this.borrow().game.outcome()?.conceded_by().map(PyColor)
    }

    fn places<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyTuple>> {
        let places = this.borrow().game.places();
        color_tuple(this.py(), places)
    }

    fn nearest(this: This) -> Option<PyColor> {
        this.borrow().game.position().scored_places().next().map(PyColor)
    }

    fn status(&self) -> String {
        self.game.to_string()
    }

    fn legal_moves<'py>(this: This<'_, 'py>) -> PyResult<Bound<'py, PyList>> {
        let (py, game) = (this.py(), this.borrow().game);
        move_list(py, &detached_if_slow(py, game.position().rules(), || game.moves()))
    }

    /// A `Ply` keeps its comment, unless another is given.
    fn play(
        this: This,
        r#move: &Bound<PyAny>,
        comment: Option<Bound<PyAny>>,
    ) -> PyResult<Py<PyPly>> {
        // The comment comes first, because its error is what explains `play(4, 17)`.
        let (py, comment) = (this.py(), comment.as_ref().map(comment_text).transpose()?);
        let own_comment = || r#move.cast_exact::<PyPly>().ok()?.get().comment.as_ref();
        let comment = comment.or_else(|| Some(own_comment()?.bind(py)));
        let chosen: MoveLike = r#move.extract()?;
        if let (MoveLike::Move(chosen), None) = (&chosen, comment)
            && let Some(ply) = this.borrow_mut().play_direct(py, *chosen)
        {
            return Ok(ply);
        }
        let (mut history, ply) = prepare(this, || {
            let (game, route) = (this.borrow().game, chosen.clone().into());
            let path = detached_if_slow(py, game.position().rules(), || game.resolve(route));
            PyPly::object(py, game.position().turn(), path.map_err(Raise::raise)?, comment)
        })?;
        let undone = history.take_undone();
        history.push(py, &ply, ply.get().path.to_move());
        drop((history, undone));
        Ok(ply)
    }

    /// Plays `moves` as far as they are legal, with the comments for their indexes.
    fn play_all(this: This, moves: &Bound<PyList>, comments: &Bound<PyDict>) -> PyResult<()> {
        let may_be_slow = this.borrow().game.position().rules().may_be_slow();
        for (index, text) in moves.iter().enumerate() {
            if may_be_slow {
                this.py().check_signals()?;
            }
            let comment = if comments.is_empty() { None } else { comments.get_item(index)? };
            History::play(this, &text, comment)?;
        }
        Ok(())
    }

    fn undo(this: This) -> PyResult<Py<PyPly>> {
        let mut history = with_positions(this)?;
        let last = history.game.plies().checked_sub(1);
        let last = last.ok_or_else(|| PyIndexError::new_err("there is no ply to undo"))?;
        history.game = history.game.at(history.positions[last].get().0, last);
        history.revision += 1;
        Ok(history.plies[last].clone_ref(this.py()))
    }

    fn redo(&mut self, py: Python<'_>) -> PyResult<Py<PyPly>> {
        let next = self.plies.get(self.game.plies());
        let next = next.ok_or_else(|| PyIndexError::new_err("there is no ply to redo"))?;
        self.game.advance(next.get().path.to_move());
        self.revision += 1;
        Ok(next.clone_ref(py))
    }

    /// A negative `index` counts from the end.
    fn annotate(
        this: This,
        comment: &Bound<PyString>,
        index: &Bound<PyInt>,
    ) -> PyResult<Py<PyPly>> {
        let (py, number) = (this.py(), index.extract::<isize>().unwrap_or(isize::MAX));
        let (mut history, (at, new)) = prepare(this, || {
            let played = this.borrow().game.plies();
            let at = if number < 0 { played.wrapping_add_signed(number) } else { number as usize };
            if at >= played {
                return Err(PyIndexError::new_err(format!("there is no ply {index} to annotate")));
            }
            let old = this.borrow().plies[at].clone_ref(py);
            Ok((at, PyPly::object(py, old.get().color, old.get().path.clone(), Some(comment))?))
        })?;
        let old = std::mem::replace(&mut history.plies[at], new.clone_ref(py));
        history.revision += 1;
        drop((history, old));
        Ok(new)
    }

    /// Without a `color`, the `winner` tells who conceded as far as it can.
    fn concede(
        this: This,
        termination: &Bound<PyAny>,
        color: Option<PyColor>,
        winner: Option<PyColor>,
    ) -> PyResult<()> {
        let how = termination.extract().ok().and_then(Concession::from_name).ok_or_else(|| {
            let given = brief(termination);
            SetupError::new_err(format!("termination is 'resignation' or 'forfeit', not {given}"))
        })?;
        let mut history = this.borrow_mut();
        match color {
            Some(color) => history.game.concede(color.0, how),
            None => history.game.concede_unnamed(how, winner.map(|winner| winner.0)),
        }
        .map_err(Raise::raise)?;
        history.revision += 1;
        let undone = history.take_undone();
        drop((history, undone));
        Ok(())
    }
}

impl History {
    /// The fast path for a step or a single jump, whose ply is shared and needs no allocation.
    fn play_direct(&mut self, py: Python<'_>, chosen: Move) -> Option<Py<PyPly>> {
        let (game, position) = (&self.game, self.game.position());
        if game.plies() < self.plies.len() || game.is_over() || !position.is_direct(chosen) {
            return None;
        }
        let ply = PyPly::shared(position.turn(), chosen)?;
        self.push(py, ply, chosen);
        Some(ply.clone_ref(py))
    }

    fn push(&mut self, py: Python<'_>, ply: &Py<PyPly>, chosen: Move) {
        self.plies.push(ply.clone_ref(py));
        self.game.advance(chosen);
        self.revision += 1;
    }

    /// The first position up to the current one that has no object yet.
    fn missing_position(&self) -> Option<Position> {
        let last = self.positions.len() - 1;
        let ply = self.plies[..self.game.plies()].get(last)?;
        Some(self.positions[last].get().0.play_unchecked(ply.get().path.to_move()))
    }

    /// Removes what could be redone. The caller drops it once the borrow has ended.
    fn take_undone(&mut self) -> Option<Undone> {
        let played = self.game.plies();
        // `undo` has made the position after every ply that it took back.
        (played < self.plies.len())
            .then(|| (self.plies.split_off(played), self.positions.split_off(played + 1)))
    }
}

/// Makes the objects that a change needs, and then borrows the history for that change. They are
/// made again if another thread has changed the history meanwhile.
fn prepare<'py, T>(
    this: This<'_, 'py>,
    make: impl Fn() -> PyResult<T>,
) -> PyResult<(PyRefMut<'py, History>, T)> {
    loop {
        let revision = this.borrow().revision;
        let objects = make()?;
        if this.borrow().revision == revision {
            return Ok((this.borrow_mut(), objects));
        }
    }
}

/// Borrows the history, once it has every position up to the current one.
fn with_positions<'py>(this: This<'_, 'py>) -> PyResult<PyRefMut<'py, History>> {
    let make_next = || {
        let next = this.borrow().missing_position();
        next.map(|next| Py::new(this.py(), PyPosition(next))).transpose()
    };
    loop {
        let (mut history, next) = prepare(this, make_next)?;
        let Some(next) = next else { return Ok(history) };
        history.positions.push(next);
        history.revision += 1;
    }
}

fn comment_text<'a, 'py>(comment: &'a Bound<'py, PyAny>) -> PyResult<&'a Bound<'py, PyString>> {
    comment.cast().map_err(|_| {
        SetupError::new_err(format!(
            "the comment must be text, not {}; a move is one argument, as in play((4, 17))",
            brief(comment)
        ))
    })
}

fn cloned<T>(py: Python<'_>, objects: &[Py<T>]) -> Vec<Py<T>> {
    objects.iter().map(|object| object.clone_ref(py)).collect()
}
