package dev.corral;

/** Carries a loader's checked exception, or the interruption of a caller that was waiting. */
public final class LoadException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates one whose {@link #getCause() cause} is what went wrong. */
  public LoadException(String message, Throwable cause) {
    super(message, cause);
  }
}
