"""Random requests and ticks against the pure rules of a room, beside a ledger of what happened."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count

import sternhalma as sh
from sternhalma.server._model import seats
from sternhalma.server._model.referee import Change
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.saved import SavedGame, Seat, Seating, Terms
from sternhalma.server._model.timeline import Snapshot, stored_game
from support.rooms import PAIRS_NEAR_THE_END

INITIAL, INCREMENT, PATIENCE = 60, 10, 20
WEIGHTS = {
    **{"move": 8, "tick": 10, "claim": 8, "undo": 3, "free": 2, "computer": 3},
    **{"resign": 0.4, "rematch": 1, "accept": 0.5, "rekey": 0.5, "abort": 0.5},
}
SEATINGS = [(2, ""), (2, ""), (2, "play_on"), (2, "play_on"), (3, ""), (3, "play_on")]
SEATINGS += [(4, "pairs"), (6, "pairs"), (6, "trios")]
STARTS = [sh.Position.start(players, f"star37,camp1,{word}") for players, word in SEATINGS]
STARTS += [PAIRS_NEAR_THE_END, PAIRS_NEAR_THE_END.play("m5-n1").play("i3-i4").play("e6-e7")]


def unchecked():
    pass


class Table:
    """A room without its effects. A person's token is their first name, with any primes."""

    def __init__(self, rng, seen):
        self.rng, self.seen, self.now = rng, seen, 0
        self.strangers, self.tokens = (f"P{number}" for number in count()), []
        clock = rng.choice([None, (INITIAL, INCREMENT)])
        patience, hints = rng.choice([None, PATIENCE, PATIENCE]), rng.random() < 0.5
        self.terms = Terms(clock, patience, hints, rng.choice(["truncate", "score"]))
        self.start = rng.choice(STARTS)
        self.open({color: Seat(level=rng.choice([None] * 4 + [1])) for color in self.start.colors})
        for color in seats.for_people(self.saved.seating)[rng.randrange(2) :]:
            self.claim(None, color)

    def open(self, seated, asker=None):
        time_left = INITIAL if self.terms.clock else None
        seated = {color: replace(seat, time_left=time_left) for color, seat in seated.items()}
        game = sh.Game(start=self.start, max_plies=12, at_limit=self.terms.at_limit)
        self.at = Snapshot.of(game, 0, (), unchecked)
        saved = SavedGame("", self.start.fen(), 12, 0, 0, self.terms, "null", Seating(seated))
        self.saved = saved._replace(turn_started=self.now)
        self.store(self.draft())
        self.unaware = {self.person(seat.token) for seat in seated.values()} - {None, asker}
        self.movers, self.gave_up, self.spent, self.waited = [], set(), Counter(), 0
        self.clocks_have_run, self.renewals = False, Counter()

    def draft(self):
        return Change(self.saved, self.at, self.now, unix_time=0)

    def store(self, change):
        if change.steps:
            self.at, self.waited = change.steps[-1], 0
        self.saved = change.result()
        self.at = self.at.ended(self.saved)

    def apply(self, rule, *args, **options):
        rule(change := self.draft(), *args, **options)
        self.store(change)

    @staticmethod
    def person(token):
        return token and token.rstrip("'")

    def holders(self):
        seated = self.saved.seating.seats.items()
        return {color: None if seat.level else self.person(seat.token) for color, seat in seated}

    def result(self):
        plies = [(0, str(ply)) for ply in self.at.game.history]
        stored = stored_game(self.saved, plies)
        return stored.game, stored.names, stored.departures

    def move(self, token, _color):
        at, seat, change = self.at, self.saved.seating.seats[self.at.game.turn], self.draft()
        if at.game.is_over or (at.is_aborted and seat.level):
            return
        if seat.level:
            names = self.rng.choice([("net",), ("net", "engine")])
        else:
            token = self.rng.choice([seat.token or token] * 4 + [token])
            assert change.should_play(token, "pass", at.version)
            names = (self.person(token),)
            assert names[0] == self.holders()[at.game.turn]
            self.unaware -= set(names)
        moves = at.game.legal_moves()
        wins = [move for move in moves if not at.game.position.play(move).distance(at.game.turn)]
        steps = at.after(self.rng.choice(wins or moves), unchecked)
        self.movers += [(at.game.turn, names)] + [(None, ())] * (len(steps) - 1)
        self.seen["partner's pass"] += len(steps) > 1 and bool(self.start.rules.teams)
        change.play(steps, names if seat.level else ())
        self.store(change)

    def tick(self, _token, _color):
        seconds = self.rng.choice([1, 5, 25])
        if self.saved.deadline is not None:
            seconds = min(seconds, self.saved.deadline - self.now)
            self.spent[self.at.game.turn] += seconds
        self.now, self.waited = self.now + seconds, self.waited + seconds
        if self.saved.is_flag_due(self.now):
            self.apply(Change.forfeit)

    def claim(self, token, color):
        if is_new := not token or self.rng.random() < 0.4:
            token = next(self.strangers)
        name = f"{self.person(token)} {self.rng.randrange(9)}"
        self.apply(Change.claim, token, color, name, is_new=is_new)
        self.tokens = [*self.tokens[-4:], token]
        self.unaware.discard(self.person(token))

    def undo(self, token, _color):
        at, change = self.at, self.draft()
        kept = change.undo(token, at.version)
        assert set(self.holders().values()) <= {None, self.person(token)}
        del self.movers[kept:]
        change.steps = [at.cut(kept, at.version + 1, unchecked)]
        self.store(change)

    def free(self, token, color):
        is_over = self.at.is_over
        self.apply(Change.free, token, color)
        self.unaware.discard(self.person(token))
        if is_over:
            self.gave_up.add((color, self.person(token)))

    def resign(self, token, color):
        self.apply(Change.resign, token, color)
        self.leave(token, color)

    def abort(self, token, _color):
        could = self.at.can_abort(self.saved.seating)
        self.apply(Change.abort, token)
        assert could
        assert self.person(token) in self.holders().values()

    def computer(self, token, color):
        is_own, computer = self.holders()[color] == self.person(token), Seat(level=5)
        self.apply(Change.seat_computer, token, color, computer)
        if is_own:
            departure = self.saved.seating.seats[color].departure
            assert departure == ("withdrawal" if self.terms.hints else "resignation")
            self.leave(token, color)

    def leave(self, token, color):
        self.gave_up.add((color, self.person(token)))
        self.unaware.discard(self.person(token))

    def rematch(self, token, _color):
        self.open(self.draft().rematch_seats(token), self.person(token))

    def accept(self, token, _color):
        self.apply(Change.accept_invitation, token)
        self.unaware.discard(self.person(token))

    def rekey(self, token, _color):
        self.apply(Change.replace_token, token, f"{token}'")
        self.tokens = [f"{one}'" if one == token else one for one in self.tokens]

    def step(self):
        (request,) = self.rng.choices(list(WEIGHTS), WEIGHTS.values())
        seated = self.saved.seating.seats
        color, other = self.rng.choices(list(seated), k=2)
        if request == "computer" and self.rng.random() < 0.9:
            color = self.at.game.turn
            other = self.rng.choice([one for one in seated if one != color])
        elif self.rng.random() < 0.7:
            other = color
        token = seated[other].token or self.rng.choice(self.tokens or ["nobody"])
        before, game, holders = self.saved, self.at.game, self.holders()
        was_over = self.at.is_over
        result = was_over and self.last_result
        with suppress(RefusalError):
            getattr(self, request)(token, color)
        self.seen[request, was_over] += self.saved is not before
        if request == "rematch" or (self.saved is before and request != "tick"):
            return
        self.check_losses(request, (self.person(token), color), before, game, holders)
        self.check_times()
        if request == "claim" and self.saved.turn_started != before.turn_started:
            # A seat renews the wait as its first holder arrives, and then once in a turn.
            self.renewals[color, self.at.version] += not self.clocks_have_run
            assert self.renewals[color, self.at.version] <= 2
        self.check_names()
        self.check_result()
        self.check_abort(request, before)
        if result and (request != "undo" or before.seating.ends_game):
            assert self.last_result == result

    def check_losses(self, request, asked, before, game, holders):
        """Nobody loses a seat or a game that the rules did not take from them."""
        for color, seat in self.saved.seating.seats.items():
            old = before.seating.seats[color]
            is_lost = seat.departure and not old.departure
            if old.departure and not seat.departure:
                assert (old.departure, asked) == ("patience", (self.person(old.token), color))
                self.seen["taken back"] += 1
            if not is_lost and holders[color] in (None, self.holders()[color]):
                continue
            self.seen[seat.departure] += 1
            if is_lost and seat.departure in ("resignation", "forfeit"):
                self.check_concession(color, seat, holders)
            if seat.departure == "forfeit":
                assert (color, self.spent[color] >= INITIAL) == (game.turn, True)
            elif seat.departure == "patience":
                assert (color, before.deadline) == (game.turn, None)
                assert self.waited >= self.terms.patience
                assert asked[0] in holders.values()
            else:
                assert request in ("free", "resign", "computer")
                assert asked == (holders[color], color) or not holders[color]
        if concession := self.saved.seating.concession:
            assert self.saved.seating.seats[concession[0]].departure == concession[1]
            assert self.at.game.winner not in (None, *self.start.team(concession[0]))

    def check_concession(self, color, seat, holders):
        """It ends a game of two sides, unless a resignation leaves a person in the team."""
        team = self.start.team(color)
        is_duel = 2 * len(team) == len(self.start.colors)
        has_partner = any(holders[one] for one in team if one != color)
        is_decided = is_duel and not (has_partner and seat.departure == "resignation")
        plays_on = not is_decided and any(holders[one] for one in holders if one != color)
        assert (bool(seat.level), self.at.is_over) == (plays_on, not plays_on)
        assert self.at.game.is_over == is_decided
        self.seen["team", seat.departure, plays_on] += is_duel and len(team) > 1

    def check_abort(self, request, before):
        """Only a game that is not under way, or is deserted, ends without a result."""
        seating, at, holders = self.saved.seating, self.at, self.holders()
        waiting = set(seats.for_people(seating)) - {color for color, _ in self.movers}
        waiting = {color for color in waiting if at.game.position.distance(color)}
        assert at.can_abort(seating) == bool(waiting and not at.is_over)
        departures = {color: seat.departure for color, seat in seating.seats.items()}
        conceded = {color for color, how in departures.items() if how in ("resignation", "forfeit")}
        is_deserted = conceded and not any(holders[one] for one in holders.keys() - conceded)
        assert at.is_over or not is_deserted
        assert at.is_aborted >= before.seating.is_aborted
        if at.is_aborted:
            assert (self.saved.awaits, at.view["legal_moves"], at.game.winner) == (None, [], None)
        if at.is_aborted and not before.seating.is_aborted:
            assert waiting if request == "abort" else is_deserted
            self.seen["aborted", request] += 1

    def check_result(self):
        """What players are shown is what the hooks get, and a scored game always has a winner."""
        game, view, stored = self.at.game, self.at.view, self.last_result[0]
        assert (view["winner"], view["places"]) == (stored.winner, list(stored.places))
        assert game.termination == stored.termination
        assert not game.is_auto_pass
        assert ("nearest" in view) == (self.terms.at_limit == "score")
        if "nearest" in view and game.is_over and not game.conceded_by:
            assert view["winner"] == view["nearest"]
        self.seen[game.termination] += 1

    def check_times(self):
        """No sequence of requests gains time, and no clock runs behind a player's back."""
        saved, mover = self.saved, self.at.game.turn
        if self.clocks_have_run:
            assert (saved.deadline is not None) == (saved.awaits == "person")
        if saved.deadline is not None:
            self.clocks_have_run = True
            assert not self.unaware & set(self.holders().values())
        for color in saved.seating.seats:
            if (left := saved.time_left(color, mover, self.now)) is not None:
                earned = INCREMENT * sum(one == color for one, _ in self.movers)
                assert 0 <= left - (INITIAL - self.spent[color]) <= earned

    def check_names(self):
        """The record names whoever played, and beside them only who sits there or gave up."""
        game, names, departures = self.last_result = self.result()
        for color, seat in self.saved.seating.seats.items():
            tag = game.tags.get(color.title())
            named = {name.split()[0] for name in tag.split(", then ")} if tag else set()
            played = {name for one, some in self.movers if one == color for name in some}
            people = {name for name in played if name.startswith("P")}
            others = {who for one, who in self.gave_up if one == color}
            if not people:
                others.add(self.person(seat.token))
            if seat.level and people == played:
                others.add("Sternhalma")
            assert played <= named <= played | others
            assert not named & self.unaware
            if people:
                assert names[color].split()[0] in people | others
                assert color in departures or (people == played and not seat.level)


def test_no_sequence_of_requests_and_ticks_is_unfair():
    seen = Counter()
    for seed in range(400):
        table = Table(random.Random(seed), seen)
        for _ in range(100):
            table.step()
    departures = ["resignation", "forfeit", "patience", "withdrawal", "taken back"]
    in_play = [(request, False) for request in WEIGHTS.keys() - {"rematch"}]
    after_the_end = [(request, True) for request in ("undo", "free", "rematch", "rekey")]
    endings = ["finished", "truncated", "adjudication", "partner's pass"]
    endings += [("team", "resignation", True), ("team", "resignation", False)]
    endings += [("team", "forfeit", False)]
    endings += [("aborted", request) for request in ("abort", "resign", "tick", "computer", "free")]
    assert [key for key in departures + in_play + after_the_end + endings if seen[key] < 5] == []
