package dev.corral.bench.report;

/** A ratio that has a target: one bar of the chart. */
public record Ratio(String label, double value, Target target) {
  boolean isMet() {
    return target.isMetBy(value);
  }
}
