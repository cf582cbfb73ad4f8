package dev.corral.spring.internal.policy;

/** A setting that cannot work. The message names it and the fix, and needs no stack trace. */
public final class BadSettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public BadSettingException(String message) {
    super(message);
  }
}
