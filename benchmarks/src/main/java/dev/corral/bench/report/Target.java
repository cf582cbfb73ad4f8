package dev.corral.bench.report;

/** A bound on a ratio. */
public record Target(boolean upper, double bound) {
  public static Target atMost(double bound) {
    return new Target(true, bound);
  }

  public static Target atLeast(double bound) {
    return new Target(false, bound);
  }

  boolean isMetBy(double ratio) {
    return upper ? ratio <= bound : ratio >= bound;
  }

  String text() {
    return (upper ? "at most " : "at least ") + Sample.text(bound);
  }
}
