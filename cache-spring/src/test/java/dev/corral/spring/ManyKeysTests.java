package dev.corral.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.CacheStats;
import dev.corral.spring.support.Callers;
import dev.corral.spring.support.Fleet;
import dev.corral.spring.support.Source;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import reactor.core.publisher.Mono;

class ManyKeysTests {
  @RegisterExtension static final Fleet fleet = new Fleet();

  record Product(long id, String name) {}

  record Order(long userId) {}

  /** The methods that the manual shows. */
  static class Shop {
    @Autowired Source source;
    private final List<List<Long>> batches = new CopyOnWriteArrayList<>();

    public List<List<Long>> batches() {
      return batches;
    }

    @Cacheable("products")
    @CachePolicy(ttl = "30m", nullTtl = "10s")
    public Product find(long id) {
      String name = source.read(id);
      return name == null ? null : new Product(id, name);
    }

    @CacheableAll("products")
    public Map<Long, Product> findAll(Collection<Long> ids) {
      batches.add(List.copyOf(ids));
      return ids.stream()
          .map(this::find)
          .filter(Objects::nonNull)
          .collect(Collectors.toMap(Product::id, product -> product));
    }

    @CacheEvictAll("products")
    public void deleteAll(Collection<Long> ids) {
      ids.forEach(source::delete);
    }

    @CacheableAll("products")
    public Mono<Map<Long, Product>> findAllLater(Set<Long> ids) {
      return Mono.fromCallable(() -> findAll(ids));
    }

    @CacheEvictAll(value = "products", keys = "#result.![id]")
    public List<Product> saveAll(Product... products) {
      Stream.of(products).forEach(product -> source.write(product.id(), product.name()));
      return List.of(products);
    }

    @Cacheable("names")
    public String name(String language, long id) {
      return "single";
    }

    @CacheableAll("names")
    public Map<Long, String> names(String language, List<Long> ids) {
      return ids.stream().collect(Collectors.toMap(id -> id, id -> language + id));
    }

    @CacheableAll(value = "names", key = "'id:' + #element", condition = "#ids.size() < 3")
    public Map<Long, String> prefixed(List<Long> ids) {
      return ids.stream().collect(Collectors.toMap(id -> id, id -> "of" + ids.size()));
    }

    @Cacheable("orders")
    @CachePolicy(tags = "'user:' + #userId")
    public List<String> orders(long userId, Pageable page) {
      return List.of(source.read(userId));
    }

    @EvictTags("'user:' + #order.userId")
    public void place(Order order) {
      source.write(order.userId(), "placed");
    }

    @Cacheable("counts")
    @CachePolicy(tags = "{'user:' + #userId, 'counts'}")
    public String count(long userId) {
      return source.read(userId);
    }
  }

  interface ProductIds {
    List<Long> all();
  }

  static class Filter {
    @Bean
    ProductIds ids() {
      return () -> List.of(1L, 2L);
    }

    @Bean
    CacheSpec<Long, Product> products(ProductIds ids) {
      return CacheSpec.of("products", Long.class, Product.class)
          .bloomFilter(1_000_000, () -> ids.all().stream());
    }
  }

  private static Shop node() {
    return fleet.node(Shop.class).getBean(Shop.class);
  }

  @BeforeEach
  void writeRows() {
    fleet.source().write(1L, "one").write(2L, "two").write(3L, "three");
  }

  @Test
  void aBulkMethodLoadsOnlyWhatIsMissingAndSharesEntries() {
    Shop shop = node();
    shop.find(2);

    assertThat(shop.findAll(List.of(3L, 2L, 9L, 1L, 3L)).values())
        .extracting(Product::name)
        .containsExactly("three", "two", "one");
    assertThat(shop.findAllLater(Set.of(1L, 9L)).block()).containsOnlyKeys(1L);
    assertThat(shop.findAll(List.of())).isEmpty();
    assertThat(node().find(3).name()).isEqualTo("three");
    assertThat(shop.batches()).containsExactly(List.of(3L, 9L, 1L));
    assertThat(fleet.source().reads()).isEqualTo(4);
  }

  @Test
  void overlappingCallsOnTwoNodesLoadEachKeyOnce() {
    List<Shop> nodes = List.of(node(), node());
    fleet.source().hold();
    var callers =
        Callers.start(
                8,
                i ->
                    i < 4
                        ? nodes.get(i % 2).findAll(List.of(1L, 2L))
                        : nodes.get(i % 2).findAllLater(Set.of(3L, 2L)).block())
            .awaitWaiting();
    fleet.source().open();

    assertThat(callers.results()).allSatisfy(found -> assertThat(found).hasSize(2));
    assertThat(fleet.source().reads()).isEqualTo(3);
  }

  @Test
  void otherArgumentsAndExpressionsShapeTheKeys() {
    var context = fleet.inProcess(Shop.class);
    Shop shop = context.getBean(Shop.class);
    shop.names("fr", List.of(1L));
    shop.prefixed(List.of(1L, 2L));

    assertThat(shop.name("fr", 1)).isEqualTo("fr1");
    assertThat(shop.name("de", 1)).isEqualTo("single");
    assertThat(
            context
                .getBean(org.springframework.cache.CacheManager.class)
                .getCache("names")
                .get("id:2", String.class))
        .isEqualTo("of2");
    assertThat(shop.prefixed(List.of(1L, 2L, 3L)).values()).containsOnly("of3");
    assertThatThrownBy(() -> shop.findAll(Arrays.asList(1L, null)))
        .hasMessageContaining("findAll")
        .hasMessageContaining("Leave nulls out");
  }

  @Test
  void collectionsOfKeysAreEvicted() {
    Shop shop = node();
    shop.findAll(List.of(1L, 2L, 3L));
    shop.deleteAll(List.of(1L));
    shop.saveAll(new Product(2, "new"));

    assertThat(shop.findAll(List.of(1L, 2L, 3L)).values())
        .extracting(Product::name)
        .containsExactly("new", "three");
    assertThat(shop.batches()).last().isEqualTo(List.of(1L, 2L));
  }

  @Test
  void aTagDropsOneUsersEntriesInEveryCache() {
    Shop shop = node();
    Supplier<List<Object>> read =
        () ->
            List.of(
                shop.orders(1, PageRequest.of(0, 5)),
                shop.orders(1, PageRequest.of(1, 5)),
                shop.count(1),
                shop.count(2));
    assertThat(read.get()).containsExactly(List.of("one"), List.of("one"), "one", "two");
    shop.place(new Order(1));

    assertThat(read.get()).containsExactly(List.of("placed"), List.of("placed"), "placed", "two");
    assertThat(fleet.source().reads()).isEqualTo(7);
  }

  @Test
  void aSpecBeanAttachesABloomFilter() {
    var context = fleet.node(Shop.class, Filter.class);
    Shop shop = context.getBean(Shop.class);
    Cache<Long, Product> typed =
        context
            .getBean(CacheManager.class)
            .cache(CacheSpec.of("products", Long.class, Product.class));
    AtomicInteger absent = new AtomicInteger(100);
    await()
        .until(
            () ->
                shop.find(absent.incrementAndGet()) == null
                    && typed.stats().count(CacheStats.Count.FILTER_REJECTIONS) > 0);
    int before = fleet.source().reads();
    LongStream.range(1000, 1200).forEach(shop::find);

    assertThat(fleet.source().reads() - before).isLessThan(10);
    assertThat(shop.find(1).name()).isEqualTo("one");
    shop.saveAll(new Product(50, "announced"));
    assertThat(shop.find(50).name()).isEqualTo("announced");
  }
}
