package dev.corral.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.LoadException;
import dev.corral.TestClock;
import dev.corral.spring.support.Fleet;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;

class TypedCacheTests {
  @RegisterExtension static final Fleet fleet = new Fleet();

  record Product(long id, String name) {}

  /** Takes its cache before the annotated bean exists. */
  static class Catalogue {
    final Cache<Long, Product> products;

    Catalogue(CacheManager caches) {
      products = caches.cache(CacheSpec.of("products", Long.class, Product.class));
    }
  }

  static class Products {
    @Cacheable("products")
    @CachePolicy(ttl = "60s")
    public Product find(long id) {
      return new Product(id, "annotated");
    }

    @Cacheable("products")
    public String other(String a, int b) {
      return a + b;
    }
  }

  static class Deadlines {
    @Bean
    CacheSpec<Long, Product> spec(TestClock clock) {
      return CacheSpec.of("products", Long.class, Product.class)
          .tags(id -> Set.of("product:" + id))
          .expireAt((id, product) -> product.id() == 1 ? clock.instant().plusSeconds(5) : null);
    }
  }

  @Test
  void itSharesEntriesAndPolicyWithAnnotatedMethods() {
    Products annotated = fleet.node(Products.class).getBean(Products.class);
    Cache<Long, Product> typed =
        fleet.node(Catalogue.class, Products.class).getBean(Catalogue.class).products;
    annotated.find(1);
    typed.get(2L, id -> new Product(id, "typed"));
    typed.warm(Stream.of(3L), ids -> Map.of(3L, new Product(3, "warmed")));
    typed.async().put(4L, new Product(4, "put"), Duration.ofSeconds(5)).join();

    assertThat(typed.spec().ttl()).hasSeconds(60);
    assertThat(typed.getAll(List.of(1L, 9L), ids -> Map.of()))
        .isEqualTo(Map.of(1L, new Product(1, "annotated")));
    assertThat(LongStream.of(2, 3, 4).mapToObj(annotated::find))
        .extracting(Product::name)
        .containsExactly("typed", "warmed", "put");
    assertThat(typed.inspect(4L).timeLeft()).isLessThanOrEqualTo(Duration.ofSeconds(5));
    assertThat(typed.putIfAbsent(4L, new Product(4, "late")).name()).isEqualTo("put");
    assertThat(typed.refresh(4L, id -> new Product(id, "fresh")).name()).isEqualTo("fresh");
  }

  @Test
  void loadersFailAsTheApiSays() {
    Cache<Long, Product> typed = fleet.inProcess(Catalogue.class).getBean(Catalogue.class).products;
    RuntimeException unchecked = new CompletionException(new IllegalStateException());

    assertThatThrownBy(
            () ->
                typed.get(
                    1L,
                    id -> {
                      throw new IOException();
                    }))
        .isInstanceOf(LoadException.class)
        .hasCauseInstanceOf(IOException.class);
    assertThatThrownBy(
            () ->
                typed.get(
                    1L,
                    id -> {
                      throw unchecked;
                    }))
        .isSameAs(unchecked);
  }

  @Test
  void aSpecsFunctionsSeeOnlyItsOwnKeys() {
    var context = fleet.inProcess(Catalogue.class, Products.class, Deadlines.class);
    Cache<Long, Product> typed = context.getBean(Catalogue.class).products;
    Products annotated = context.getBean(Products.class);
    LongStream.of(1, 2, 3).forEach(annotated::find);
    fleet.clock().advance(Duration.ofSeconds(6));
    context.getBean(CacheManager.class).evictTag("product:2");

    assertThat(annotated.other("a", 1)).isEqualTo("a1");
    assertThat(Stream.of(1L, 2L, 3L).filter(id -> typed.getIfPresent(id) != null))
        .containsExactly(3L);
  }

  @Test
  void aSpecThatDisagreesIsRefusedUnlessAPropertyDecides() {
    CacheSpec<Long, Product> longer =
        CacheSpec.of("products", Long.class, Product.class).ttl(Duration.ofMinutes(10));
    CacheManager caches = fleet.inProcess(Products.class).getBean(CacheManager.class);
    CacheManager decided =
        fleet
            .inProcess(Products.class, "corral.caches.products.ttl=5m")
            .getBean(CacheManager.class);

    assertThatThrownBy(() -> caches.cache(longer))
        .hasMessageContainingAll("products", "ttl", "Products.find", "CacheSpec");
    assertThat(decided.cache(longer).spec().ttl()).hasMinutes(5);
  }
}
