package dev.corral.demo;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.corral.CacheSpec;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** Three ways to flatten a database, and the settings that stop each. */
enum Scene {
  PENETRATION(
      "Penetration: requests for products that do not exist",
      "null caching, Bloom filter",
      /* stocked= */ 0,
      /* requests= */ 4_500,
      ofMinutes(1),
      ofMillis(5)) {
    /** Half are a few dead links, and half a crawler that never repeats itself. */
    @Override
    long nextId(RandomGenerator random) {
      return Database.PRODUCTS + 1 + random.nextLong(random.nextBoolean() ? 50 : 1_000_000_000);
    }

    @Override
    CacheSpec<Long, Product> protect(CacheSpec<Long, Product> spec, Database database) {
      int products = Database.PRODUCTS;
      return spec.ttl(ttl)
          .bloomFilter(products, () -> database.first(products).stream().map(Product::id));
    }
  },

  BREAKDOWN(
      "Breakdown: one hot product, slow to query, expires every second",
      "one load, logical expiry",
      /* stocked= */ 1,
      /* requests= */ 7_500,
      ofSeconds(1),
      ofMillis(40)) {
    @Override
    CacheSpec<Long, Product> protect(CacheSpec<Long, Product> spec, Database database) {
      return spec.ttl(ttl).logicalExpiry(ofSeconds(10));
    }
  },

  AVALANCHE(
      "Avalanche: 2,000 products that were cached together fall due",
      "jitter",
      /* stocked= */ 2_000,
      /* requests= */ 10_500,
      ofSeconds(2),
      ofMillis(5)) {
    /** One to three seconds: on average the plain cache's two. */
    @Override
    CacheSpec<Long, Product> protect(CacheSpec<Long, Product> spec, Database database) {
      return spec.ttl(ofSeconds(3)).jitter(ofSeconds(2));
    }
  };

  final String title;
  final String defence;
  final int stocked;
  final int requests;
  final Duration ttl;
  final Duration queryCost;

  Scene(String title, String defence, int stocked, int requests, Duration ttl, Duration queryCost) {
    this.title = title;
    this.defence = defence;
    this.stocked = stocked;
    this.requests = requests;
    this.ttl = ttl;
    this.queryCost = queryCost;
  }

  /** The product that the next request asks for. */
  long nextId(RandomGenerator random) {
    return 1 + random.nextLong(stocked);
  }

  abstract CacheSpec<Long, Product> protect(CacheSpec<Long, Product> spec, Database database);
}
