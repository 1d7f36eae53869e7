"""Black Janken's rules a second time, slowly and obviously. Cards are strings."""

BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}
CARDS = [f"{colour} {sign}" for colour in ("yellow", "white", "black") for sign in BEATS]


class Janken:
    def __init__(self, hands, turn, max_turns):
        self.hands = [list(hand) for hand in hands]
        self.known = [set() for _ in hands]
        self.laid = [[] for _ in hands]
        self.turn = self.to_act = turn
        self.turns_left = max_turns
        self.phase, self.target, self.tie_wins = "name", None, False
        self.shown, self.winners = {}, []

    def legal_actions(self):
        if self.phase == "name":
            return list(range(9, 8 + len(self.hands)))
        if self.phase == "black":
            return [13, 14]
        return sorted({CARDS.index(card) for card in self.hands[self.to_act]})

    def step(self, action):
        seat = self.to_act
        if self.phase == "name":
            self.phase, self.target = "show", (seat + action - 8) % len(self.hands)
        elif self.phase == "black":
            [loser] = set(self.shown) - {seat}
            if action == 13:
                self.hands[loser].append(self.shown[seat])
                self.known[loser].add(self.shown[seat])
            else:
                self.laid[seat].append(self.shown[seat])
            self.next_turn()
        else:
            self.shown[seat] = CARDS[action]
            self.to_act = self.target
            if len(self.shown) == 2:
                self.duel()

    def duel(self):
        mine, theirs = (self.shown[seat].split()[1] for seat in (self.turn, self.target))
        if mine == theirs:
            winner = self.turn if self.tie_wins else None
        else:
            winner = self.turn if BEATS[mine] == theirs else self.target
        self.tie_wins = winner is None
        for seat, card in self.shown.items():
            if seat != winner and not card.startswith("white"):
                self.known[seat].add(card)
        if winner is None:
            self.next_turn()
            return

        card = self.shown[winner]
        self.hands[winner].remove(card)
        self.known[winner].discard(card)
        if not self.hands[winner]:
            self.laid[winner].append(card)
            self.winners, self.to_act = [winner], None
        elif card.startswith("black"):
            self.phase, self.to_act = "black", winner
        else:
            self.laid[winner].append(card)
            self.next_turn()

    def next_turn(self):
        self.turns_left -= 1
        if self.turns_left == 0:
            self.to_act = None
            return
        self.turn = self.to_act = (self.turn + 1) % len(self.hands)
        self.phase, self.target, self.shown = "name", None, {}
