package dev.corral.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.Product;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A peer that is set up wrongly would lose for the wrong reason. */
@Tag("heavy")
class ContendersTest {
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"CAFFEINE", "CORRAL_NEAR"})
  void nodesShareValuesAndHearOfEvictions(Contender contender) {
    var source = new Source(1);
    try (var fleet = new Fleet(contender, Route.LOOPBACK, 2, 100, source::load)) {
      assertThat(fleet.read(0, 0)).isEqualTo(Product.of(0));
      assertThat(fleet.read(1, 0)).isEqualTo(Product.of(0));
      assertThat(fleet.loads()).isEqualTo(1);

      source.write(0, () -> fleet.node(0).evict(0L));

      await().until(() -> fleet.read(1, 0).version() == 1);
    }
  }
}
