package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CartTest extends Recipe {
  record Line(long cartId, long productId) {}

  private Cache<Line, Integer> quantities;

  @BeforeEach
  void createCache() {
    quantities =
        caches.cache(
            CacheSpec.of("cart-lines", Line.class, Integer.class)
                .jitter(Duration.ZERO)
                .nullTtl(Duration.ZERO)
                .tags(line -> Set.of("cart:" + line.cartId())));
  }

  void add(Line line, int quantity, Duration hold) {
    quantities.put(line, quantity, hold);
  }

  Map<Line, Integer> stillHeld(List<Line> lines) {
    return quantities.getAll(lines, expired -> Map.of());
  }

  void empty(long cartId) {
    caches.evictTag("cart:" + cartId);
  }

  @Test
  void linesExpireOneByOne() {
    Line ticket = new Line(1, 42);
    Line kettle = new Line(1, 43);
    List<Line> cart = List.of(ticket, kettle);
    add(ticket, 2, Duration.ofMinutes(15));
    add(kettle, 1, Duration.ofHours(2));

    clock.advance(Duration.ofMinutes(14));
    assertThat(stillHeld(cart)).isEqualTo(Map.of(ticket, 2, kettle, 1));
    clock.advance(Duration.ofMinutes(2));
    assertThat(stillHeld(cart)).isEqualTo(Map.of(kettle, 1));
    clock.advance(Duration.ofHours(2));
    assertThat(stillHeld(cart)).isEmpty();
  }

  @Test
  void emptyingACartLeavesTheOthers() {
    List<Line> lines = List.of(new Line(1, 42), new Line(1, 43), new Line(2, 42));
    lines.forEach(line -> add(line, 1, Duration.ofMinutes(15)));

    empty(1);

    assertThat(stillHeld(lines)).containsOnlyKeys(new Line(2, 42));
  }
}
