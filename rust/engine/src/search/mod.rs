//! The computer player.
//!
//! [`Engine`] deepens one of three searches, which `root_moves` picks for the position: `duel` while
//! two armies can still meet, `crowd` among more, and `race` once only the mover's own moves
//! matter. All three judge positions with a `network`, and `team` makes a team's lead of its
//! colours' costs. Only `proof` claims a forced result.

mod beam;
mod budget;
mod claims;
mod crowd;
mod deepening;
mod duel;
mod duel_node;
mod engine;
mod finishing;
mod limits;
pub(crate) mod move_list;
mod move_order;
mod multi_pv;
pub(crate) mod network;
pub(crate) mod networks;
mod player;
mod proof;
mod pruning;
mod race;
mod race_line;
pub(crate) mod root_moves;
mod setting;
mod team;
mod transposition;
mod user_network;
pub(crate) mod view;

pub use deepening::Analysis;
pub use engine::Engine;
pub use limits::Limits;
pub(crate) use player::SearchPlayer;
pub(crate) use setting::SearchSetting;
pub use user_network::UserNetwork;

/// One move, in the unit of all scores and costs.
pub(crate) const MOVE: i32 = 100;

/// What having the move is worth when both sides need equally many.
pub(crate) const TEMPO: i32 = MOVE / 2;

/// Beyond any score.
const INFINITE: i32 = 30_000;

/// A stable sort, the least key first.
///
/// With cached keys, all callers share one copy of the sort, which keeps the WebAssembly small.
fn stable_sort<T>(items: &mut [T], key: impl FnMut(&T) -> i32) {
    items.sort_by_cached_key(key);
}
