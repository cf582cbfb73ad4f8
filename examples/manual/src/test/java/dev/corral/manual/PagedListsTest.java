package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.TypeRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PagedListsTest extends Recipe {
  record Order(long userId, String item) {}

  record PageKey(long userId, int page, int size) {}

  private final OrderTable orders = new OrderTable();
  private Cache<PageKey, List<Order>> pages;
  private Cache<Long, Long> counts;

  @BeforeEach
  void createCaches() {
    pages =
        caches.cache(
            CacheSpec.of("order-pages", PageKey.class, new TypeRef<List<Order>>() {})
                .tags(key -> Set.of("user:" + key.userId())));
    counts =
        caches.cache(
            CacheSpec.of("order-counts", Long.class, Long.class)
                .tags(userId -> Set.of("user:" + userId)));
  }

  List<Order> page(long userId, int page, int size) {
    return pages.get(new PageKey(userId, page, size), orders::page);
  }

  long count(long userId) {
    return counts.get(userId, orders::count);
  }

  void place(Order order) {
    orders.insert(order);
    caches.evictTag("user:" + order.userId());
  }

  @Test
  void anOrderDropsItsUsersPagesAndCountAlone() {
    place(new Order(1, "kettle"));
    place(new Order(2, "teapot"));
    assertThat(page(1, 0, 1)).extracting(Order::item).containsExactly("kettle");
    assertThat(page(1, 1, 1)).isEmpty();
    assertThat(count(1)).isEqualTo(1);
    List<Order> others = page(2, 0, 1);

    place(new Order(1, "cup"));

    assertThat(page(2, 0, 1)).isEqualTo(others);
    assertThat(orders.queries).isEqualTo(4);
    assertThat(page(1, 0, 1)).extracting(Order::item).containsExactly("cup");
    assertThat(page(1, 1, 1)).extracting(Order::item).containsExactly("kettle");
    assertThat(count(1)).isEqualTo(2);
  }

  private static final class OrderTable {
    private final List<Order> newestFirst = new ArrayList<>();
    int queries;

    void insert(Order order) {
      newestFirst.add(0, order);
    }

    List<Order> page(PageKey key) {
      return of(key.userId()).stream()
          .skip((long) key.page() * key.size())
          .limit(key.size())
          .toList();
    }

    long count(long userId) {
      return of(userId).size();
    }

    private List<Order> of(long userId) {
      queries++;
      return newestFirst.stream().filter(order -> order.userId() == userId).toList();
    }
  }
}
