//! Where the games of a batch begin, and begin again.

use std::sync::Arc;

use sternhalma_core::{Kernel, Position, Progress, SetupError, dispatch, interruptible};
use sternhalma_engine::Random;

use super::{Batch, GAMES};
use crate::memory::{collected, repeated, with_room};
use crate::slot::Slot;
use crate::{Seats, slot};

/// Samples number their streams by game, so with this bit those of new games are different ones.
const NEW_GAME: u64 = 1 << 62;

pub(super) enum Starts {
    /// Each game is still at a start of its own. Many batches never move, and so need no copy.
    Unmoved,
    /// A start for each game.
    Each(Vec<Slot>),
    /// Every new game comes from this book.
    Book(Arc<Book>),
}

pub(super) struct Book {
    starts: Vec<Slot>,
    opening_plies: u32,
}

impl Starts {
    /// The starts of some `games`, in their order.
    pub fn of(&self, games: impl ExactSizeIterator<Item = usize>) -> Result<Starts, SetupError> {
        Ok(match self {
            Starts::Unmoved => Starts::Unmoved,
            Starts::Each(starts) => Starts::Each(collected(games.map(|game| starts[game]), GAMES)?),
            Starts::Book(book) => Starts::Book(Arc::clone(book)),
        })
    }
}

impl Book {
    fn is_random(&self) -> bool {
        self.starts.len() > 1 || self.opening_plies > 0
    }

    /// A new game. Its opening stops short of a move that would end it.
    fn draw(&self, mut random: Random, max_plies: u32, progress: &Progress) -> Slot {
        let mut slot = self.starts[random.below(self.starts.len())];
        dispatch!(Kernel::active(), |simd| {
            while slot.plies < self.opening_plies && !slot.is_over && !progress.is_stopped() {
                let mut next = slot.position;
                next.advance_normalized(simd, slot.moves.sample(|| random.bits()));
                if slot::is_over(&next, slot.plies + 1, max_plies) {
                    break;
                }
                (slot.position, slot.moves) = (next, next.moves_with(simd));
                slot.plies += 1;
            }
        });
        slot
    }
}

impl Batch {
    /// `size` games from one start, or from one each, on one thread, without limit or autoreset.
    ///
    /// The batch means nothing if `progress` was stopped.
    pub fn new(size: usize, starts: &[Position], progress: &Progress) -> Result<Batch, SetupError> {
        if starts.len() == 1 {
            return Batch::from_book(size, starts, 0, progress);
        }
        if starts.len() != size {
            return Err(SetupError(
                "a batch needs one start for all games, or one for each".into(),
            ));
        }
        let slots = slots_at(starts, progress)?;
        Ok(Batch::of(starts[0], slots, Starts::Unmoved))
    }

    /// [`Batch::new`], where each new game draws its start from `book`, and then `opening_plies`
    /// random moves. All are at the first start until a [`Batch::reset`], so set the seed first.
    pub fn from_book(
        size: usize,
        book: &[Position],
        opening_plies: u32,
        progress: &Progress,
    ) -> Result<Batch, SetupError> {
        let starts = slots_at(book, progress)?;
        let slots = repeated(starts[0], size, GAMES)?;
        Ok(Batch::of(book[0], slots, Starts::Book(Arc::new(Book { starts, opening_plies }))))
    }

    /// The start of each game, or the book.
    pub fn starts(&self) -> impl ExactSizeIterator<Item = &Position> {
        let starts = match &self.starts {
            Starts::Unmoved => &self.slots,
            Starts::Each(starts) => starts,
            Starts::Book(book) => &book.starts,
        };
        starts.iter().map(|slot| &slot.position)
    }

    /// The opening plies of [`Batch::from_book`], if new games differ by chance.
    pub fn opening_plies(&self) -> Option<u32> {
        match &self.starts {
            Starts::Book(book) if book.is_random() => Some(book.opening_plies),
            _ => None,
        }
    }

    /// Begins new games where `chosen` holds. The batch means nothing if `progress` was stopped.
    pub fn reset(&mut self, chosen: impl Fn(usize) -> bool, progress: &Progress) {
        interruptible(&|| progress.is_stopped(), || {
            for game in (0..self.size()).filter(|&game| chosen(game)) {
                self.restart(game, progress);
            }
        });
        self.restarts = self.restarts.wrapping_add(1);
    }

    /// Puts games of `other`, with their plies, where `chosen` holds. It has a game for each of
    /// those, or for every game of this batch, or one for all. Their starts stay as they are.
    ///
    /// After an error nothing has changed. The batch means nothing if `progress` was stopped.
    pub fn replace(
        &mut self,
        chosen: impl Fn(usize) -> bool,
        other: &Batch,
        progress: &Progress,
    ) -> Result<(), SetupError> {
        if other.seats != self.seats {
            let why = "start has other colours or rules than this batch";
            return Err(SetupError(format!("{why}; a batch has one seating and one set of rules")));
        }
        let (size, given) = (self.size(), other.size());
        let games = (0..size).filter(|&game| chosen(game));
        let count = games.clone().count();
        if ![count, size, 1].contains(&given) {
            return Err(SetupError(format!(
                "start has {given} games, but it needs one for each of the {count} that are \
                 reset, or for all {size} of the batch, or just one"
            )));
        }
        self.keep_starts()?;
        interruptible(&|| progress.is_stopped(), || {
            for (index, game) in games.enumerate().take_while(|_| !progress.is_stopped()) {
                let source = &other.slots[if given == size { game } else { index % given }];
                self.slots[game] = source.under_limit(self.max_plies);
            }
        });
        Ok(())
    }

    pub(super) fn restart(&mut self, game: usize, progress: &Progress) {
        self.slots[game] = match &self.starts {
            Starts::Unmoved => return,
            Starts::Each(starts) => starts[game],
            Starts::Book(book) if book.is_random() => {
                let random = Random::new(self.seed, NEW_GAME | game as u64, self.restarts);
                book.draw(random, self.max_plies, progress)
            }
            Starts::Book(book) => book.starts[0],
        };
    }

    /// Has to come before any change to a game.
    pub(super) fn keep_starts(&mut self) -> Result<(), SetupError> {
        if let Starts::Unmoved = self.starts {
            self.starts = Starts::Each(collected(self.slots.iter().copied(), GAMES)?);
        }
        Ok(())
    }
}

/// A game at each of `starts`, and at least at the first if `progress` was stopped.
fn slots_at(starts: &[Position], progress: &Progress) -> Result<Vec<Slot>, SetupError> {
    let first = starts.first().ok_or_else(|| SetupError("a batch needs a start".into()))?;
    check_alike(first, starts.iter())?;
    let mut slots = with_room(starts.len(), GAMES)?;
    interruptible(&|| progress.is_stopped(), || {
        slots.push(Slot::new(first));
        slots.extend(starts[1..].iter().take_while(|_| !progress.is_stopped()).map(Slot::new));
    });
    Ok(slots)
}

pub(super) fn check_alike<'a>(
    first: &Position,
    mut positions: impl Iterator<Item = &'a Position>,
) -> Result<(), SetupError> {
    let seats = Seats::of(first);
    match positions.position(|position| Seats::of(position) != seats) {
        Some(index) => Err(SetupError(format!(
            "position {index} differs from the first in its colours or its rules; \
             a batch has one seating and one set of rules"
        ))),
        None => Ok(()),
    }
}
