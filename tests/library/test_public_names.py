"""What is public has to keep working, so nothing becomes public without a change here."""

import importlib
import inspect
import pkgutil

import pytest

import sternhalma as sh

# Each module's names, and after a colon the members that a class adds to its foreign bases.
POSITION = """color_at colors count_moves destinations divide fen from_fen from_pieces
    is_auto_pass is_legal jump_chains legal_moves path perft pieces places play rules start turn
    winner distance team"""
PUBLIC = {
    "sternhalma": [
        "board encoding kernel match perft ugi records reference simulate solve summarize",
        "IllegalMoveError NotationError RecordError SetupError SternhalmaError",
        """Batch: action_mask afterstates colors distances from_observations from_positions keys
            legal_actions legal_moves observe position reset sample search step take turn
            evaluate finished playouts plies rules winners""",
        "Color: BLUE GREEN ORANGE PURPLE RED YELLOW",
        "Engine: analyze clear review search",
        """Game: animate annotate comment concede conceded_by copy history is_auto_pass is_over
            legal_moves max_plies places play position positions redo start svg tags termination
            truncated turn undo view winner at_limit""",
        "Move: PASS destination origin parse",
        "Network: arrays default from_distances load players rules save",
        "Ply: color comment move path",
        "PlyReview: best lead loss ply",
        f"Position: {POSITION} mirror svg view",
        """Rules: anti_block board camp finish_chains long_jumps no_foreign_stops parse play_on
            target_lock teams""",
        "Solution: best_moves load longest losses positions rules save undecided win_in wins",
        "SearchResult: depth move nodes pv score time win_in",
        """SimulationResult: agents at_limit colors first_game game max_plies moves offsets
            opening_plies places plies scored seed start winners""",
        "TreeAgent",
        "TreeResult: actions dense_policy legal offsets policy values visits",
        "TreeSearch: backup batch result run select step",
        "Step: final_observation rewards terminated truncated",
    ],
    "sternhalma.board": [
        "HOLES NAMES axial corner distance hole_at holes home name neighbors number rotate",
        "target xy",
    ],
    "sternhalma.datasets": [
        "DatasetError generate read read_arrays summarize write",
        "Examples: action batch game legal_moves mask observation outcome plies_left ply turn",
        "Played: games plies",
    ],
    "sternhalma.encoding": [
        "ACTIONS PASS action_count decode encode legal_actions mirror observe to_grid"
    ],
    "sternhalma.envs": [
        """ChineseCheckersAECEnv: action_space close game metadata observation_space observe render
            reset state step""",
        "ChineseCheckersEnv: action_masks game metadata render reset step",
        """ChineseCheckersVectorEnv: action_masks autoreset_mode metadata position render reset
            step""",
    ],
    "sternhalma.match": [
        "run",
        "Estimate: high low value",
        "Forfeit: detail entrant game kind",
        """Report: as_dict cross_table forfeits games interrupted openings players plies
            replayed_openings scored seed sprt standings truncated""",
        "Sprt: alpha beta elo0 elo1 llr lower upper verdict",
        """Standing: elo fair_share forfeits longest_move_seconds moves name score score_of_all
            seconds wins""",
    ],
    "sternhalma.perft": [
        "compare count run_suite",
        "Check: depth difference name position",
        "Difference: depth expected extra found line misplayed missing position repeated",
    ],
    "sternhalma.ugi": ["EngineError serve", "Client: best_move close name new_game"],
    "sternhalma.records": ["dumps from_openspiel loads read to_openspiel write"],
    "sternhalma.reference": [f"Position: {POSITION} scored_places"],
    "sternhalma.widget": [
        "Board: close color_holes color_moves game play ply position refresh undo"
    ],
    "sternhalma.server": [
        "copy_database create_app delete_game list_games load_game serve",
        "Access: action color game_id metadata request",
        "StoredGame: aborted changed created departures game id metadata names users version",
        "User: id name",
        """Settings: cors_origins db max_body_bytes max_plies max_rooms max_search_time max_sockets
            max_work_time rate_limit search_threads agents authorize expire_days metrics
            on_finish address_share ice_servers""",
    ],
}


def own_members(value):
    classes = value.__mro__ if inspect.isclass(value) else ()
    ours = [each for each in classes if each.__module__.startswith("sternhalma")]
    names = {name for each in ours for name in [*vars(each), *inspect.get_annotations(each)]}
    return {name for name in names if not name.startswith("_")}


def test_the_public_modules():
    found = pkgutil.walk_packages(sh.__path__, "sternhalma.")
    assert {"sternhalma", *(each.name for each in found if "._" not in each.name)} == set(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names(name):
    promised = {}
    for entry in PUBLIC[name]:
        owners, _, members = entry.partition(":")
        promised |= dict.fromkeys(owners.split(), frozenset(members.split()))
    module = importlib.import_module(name)
    assert {each: own_members(getattr(module, each)) for each in module.__all__} == promised
