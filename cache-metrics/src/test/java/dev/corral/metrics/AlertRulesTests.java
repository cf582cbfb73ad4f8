package dev.corral.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Needs promtool on the PATH, which scripts/test --all sees to. */
@Tag("heavy")
class AlertRulesTests {
  @Test
  void eachAlertFiresOnItsFaultAlone() throws Exception {
    Process promtool =
        new ProcessBuilder("promtool", "test", "rules", "dashboards/alerts.test.yml")
            .redirectErrorStream(true)
            .start();
    assertThat(new String(promtool.getInputStream().readAllBytes(), UTF_8)).contains("SUCCESS");
    assertThat(promtool.waitFor()).isZero();
  }
}
