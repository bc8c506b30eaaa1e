// The errors, which are named as in Python. Rust throws them too.

export class SternhalmaError extends Error {
  name = "SternhalmaError";
}

export class SetupError extends SternhalmaError {
  name = "SetupError";
}

export class NotationError extends SternhalmaError {
  name = "NotationError";
}

export class IllegalMoveError extends SternhalmaError {
  name = "IllegalMoveError";

  constructor(message, reason, segment = null) {
    super(message);
    this.reason = reason;
    this.segment = segment;
  }
}
