package dev.corral.spring.internal.policy;

import java.time.Duration;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** Durations as people write them in names, annotations and properties. */
public final class Durations {
  private Durations() {}

  /** Refuses a bare number, which some libraries take for seconds and others for milliseconds. */
  public static Duration parse(String text) {
    String duration = text.strip();
    if (duration.matches("0*[1-9]\\d*")) {
      throw new IllegalArgumentException(
          "'%s' has no unit. Write it as %ss or %sms".formatted(duration, duration, duration));
    }
    try {
      return DurationFormatterUtils.detectAndParse(duration);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "'" + duration + "' is not a duration. Write it as 500ms, 60s, 10m, 2h or 1d");
    }
  }
}
