package dev.corral.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReportTest {
  private final Report report = new Report();

  @Test
  void judgesTheRatioOfMedians() {
    Report.Figures figures = report.figures("Hit", "ns");
    figures.row("a", Sample.of(900, 10, 12), Sample.of(9, 11), Target.atMost(1.1), "");
    figures.row("b", Sample.of(9), Sample.of(10), Target.atLeast(0.9), "");

    assertThat(report.markdown())
        .contains("| a | 12 | 10 to 900 (3) | 1.20 | at most 1.10 | **missed** |")
        .contains("| b | 9 | one run | 0.90 | at least 0.90 | met |");
  }

  @Test
  void putsLatencyBesideTheRate() {
    report.figures("Hit", "calls/s").row("a", Sample.of(30), 1.5, Sample.of(10), null, "");

    assertThat(report.markdown())
        .contains("| Range (runs) | p99, ms | Ratio |", "| a | 30 | one run | 1.50 | 3.00 |");
  }

  @Test
  void aFailedCheckWithdrawsVerdictsAndBars() {
    report.figures("Hit", "ns").row("a", Sample.of(1), Sample.of(2), Target.atMost(1), "");
    report.check(false, "the reads were misses");

    assertThat(report.markdown())
        .contains("| invalid |", "the reads were misses")
        .doesNotContain("| met |");
    assertThat(report.ratios()).isEmpty();
  }
}
