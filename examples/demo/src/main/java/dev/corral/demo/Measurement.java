package dev.corral.demo;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.function.Function;
import org.HdrHistogram.Histogram;

/** What one run of requests did to the database and to its callers. */
record Measurement(long requests, long queries, int peakQueries, double p99Millis) {

  static Measurement of(Histogram latencyNanos, Database database) {
    return new Measurement(
        latencyNanos.getTotalCount(),
        database.queries(),
        database.peakConcurrentQueries(),
        latencyNanos.getValueAtPercentile(99) / 1e6);
  }

  /** Prints measurements side by side. */
  static void print(PrintWriter out, Measurement... columns) {
    row(out, "requests", "%,14d", Measurement::requests, columns);
    row(out, "database queries", "%,14d", Measurement::queries, columns);
    row(out, "peak concurrent queries", "%,14d", Measurement::peakQueries, columns);
    row(out, "p99 latency", "%,11.1f ms", Measurement::p99Millis, columns);
  }

  private static void row(
      PrintWriter out,
      String label,
      String format,
      Function<Measurement, Number> figure,
      Measurement... columns) {
    out.printf("  %-24s", label);
    for (Measurement column : columns) {
      out.printf(Locale.ROOT, format, figure.apply(column));
    }
    out.println();
  }
}
