package dev.corral;

/** A value would not come back from the cache as it went in. The message says why. */
public final class UncacheableValueException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** Creates one. The message must not hold any part of the value, since it is logged. */
  public UncacheableValueException(String message) {
    super(message);
  }
}
