package dev.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.spring.support.Fleet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Each script runs on Spring's own interceptor and manager too, and must go the same way. */
class AnnotationTests {
  @RegisterExtension static final Fleet fleet = new Fleet();

  record Book(long id, String title) {}

  @CacheConfig(cacheNames = "books")
  static class Books {
    final List<String> calls = new ArrayList<>();

    public List<String> calls() {
      return calls;
    }

    @Cacheable
    public Book find(long id) {
      return book("find", id);
    }

    @Cacheable(sync = true, key = "#id")
    public Book findSync(long id) {
      return book("sync", id);
    }

    @Cacheable(key = "#p0", condition = "#id < 100", unless = "#result?.id == 7")
    public Optional<Book> findOptional(long id) {
      return Optional.ofNullable(book("optional", id));
    }

    @Cacheable({"first", "second"})
    public Book findInTwo(long id) {
      return book("two", id);
    }

    @Cacheable(
        cacheNames = "texts",
        key = "#root.methodName + #root.caches[0].name + #root.args.length + @prefix.text()")
    public String byRoot(String... words) {
      calls.add("root");
      return String.join(" ", words);
    }

    @Cacheable("texts")
    public String join(String a, String b) {
      calls.add("join");
      return a + "|" + b;
    }

    @Cacheable(cacheNames = "texts", keyGenerator = "upperCase")
    public String generated(String word) {
      calls.add("generated");
      return word;
    }

    @Cacheable(cacheResolver = "byArgument")
    public String resolved(String cache) {
      calls.add("resolved");
      return cache;
    }

    @Cacheable("counts")
    public int count() {
      calls.add("count");
      return 3;
    }

    @CachePut(key = "#result.id", unless = "#result.title == 'secret'")
    public Book save(Book book) {
      calls.add("save");
      return book;
    }

    @Caching(
        cacheable = @Cacheable,
        put = @CachePut(cacheNames = "titles", key = "#result.title", condition = "#index"),
        evict = @CacheEvict(cacheNames = "counts", allEntries = true))
    public Book findAndIndex(long id, boolean index) {
      return book("index", id);
    }

    @Caching(
        cacheable = @Cacheable(key = "#id"),
        put = @CachePut(cacheNames = "titles", key = "#id", condition = "#result != null"))
    public Book alwaysRuns(long id) {
      return book("always", id);
    }

    @CacheEvict(key = "#id", condition = "#result")
    public boolean delete(long id, boolean really) {
      return really;
    }

    @CacheEvict
    public void failLate(long id) throws IOException {
      throw new IOException("late");
    }

    @CacheEvict(beforeInvocation = true)
    public void failEarly(long id) {
      throw new CompletionException(new IllegalStateException("early"));
    }

    @CacheEvict(allEntries = true)
    public void clear() {}

    private Book book(String call, long id) {
      calls.add(call + id);
      return id == 0 ? null : new Book(id, "title" + calls.size());
    }
  }

  record Prefix(String text) {}

  @Configuration(proxyBeanMethods = false)
  static class Beans {
    @Bean
    Prefix prefix() {
      return new Prefix("p");
    }

    @Bean
    KeyGenerator upperCase() {
      return (target, method, args) ->
          method.getName() + args[0].toString().toUpperCase(Locale.ROOT);
    }

    @Bean
    CacheResolver byArgument(CacheManager manager) {
      Cache foreign = new ConcurrentMapCache("foreign");
      return context ->
          Stream.of(context.getArgs()[0].toString().split(",", -1))
              .map(name -> name.equals("foreign") ? foreign : manager.getCache(name))
              .toList();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableCaching
  static class SpringAlone {
    @Bean
    CacheManager cacheManager() {
      return new ConcurrentMapCacheManager();
    }
  }

  /** Notes what it sees. */
  interface Script {
    void run(Books books, CacheManager caches, Consumer<Object> see);
  }

  private static void goesAsOnSpring(int expectedCalls, Script script) {
    try (var spring =
        new AnnotationConfigApplicationContext(SpringAlone.class, Beans.class, Books.class)) {
      List<Object> expected = play(script, spring);
      assertThat(spring.getBean(Books.class).calls()).hasSize(expectedCalls);
      assertThat(play(script, fleet.inProcess(Beans.class, Books.class))).isEqualTo(expected);
      assertThat(play(script, fleet.node(Beans.class, Books.class))).isEqualTo(expected);
    }
  }

  private static List<Object> play(Script script, ApplicationContext context) {
    List<Object> seen = new ArrayList<>();
    Books books = context.getBean(Books.class);
    script.run(books, context.getBean(CacheManager.class), seen::add);
    seen.add(books.calls());
    return seen;
  }

  private static String thrownBy(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
    return String.valueOf(org.assertj.core.api.Assertions.catchThrowable(call));
  }

  @Test
  void plainSyncAndOptionalMethodsShareEntriesAndAbsences() {
    goesAsOnSpring(
        3,
        (books, caches, see) -> {
          for (long id : new long[] {1, 0, 1, 0}) {
            see.accept(books.find(id));
            see.accept(books.findSync(id));
            see.accept(books.findOptional(id));
          }
          see.accept(books.findSync(2));
          see.accept(books.find(2));
        });
  }

  @Test
  void conditionAndUnlessKeepResultsOut() {
    goesAsOnSpring(
        5,
        (books, caches, see) ->
            LongStream.of(7, 7, 100, 100, 8, 8).forEach(id -> see.accept(books.findOptional(id))));
  }

  @Test
  void severalNamesAreAllFilledAndAnyOfThemAnswers() {
    goesAsOnSpring(
        2,
        (books, caches, see) -> {
          see.accept(books.findInTwo(1));
          for (String name : List.of("first", "second")) {
            see.accept(caches.getCache(name).get(1L, Book.class));
            caches.getCache(name).evict(1L);
            see.accept(books.findInTwo(1));
          }
        });
  }

  @Test
  void expressionsSeeTheRootObjectAndBeans() {
    goesAsOnSpring(
        2,
        (books, caches, see) -> {
          see.accept(books.byRoot("a", "b"));
          see.accept(books.byRoot("c", "d"));
          see.accept(books.byRoot("e"));
          see.accept(caches.getCache("texts").get("byRoottexts2p", String.class));
        });
  }

  @Test
  void argumentsThatPrintAlikeAreDifferentKeys() {
    goesAsOnSpring(
        4,
        (books, caches, see) -> {
          for (int round = 0; round < 2; round++) {
            see.accept(books.join("a, b", "c"));
            see.accept(books.join("a", "b, c"));
            see.accept(books.join(null, "c"));
            see.accept(books.join("null", "c"));
          }
          see.accept(caches.getCache("texts").get(new SimpleKey("a", "b, c"), String.class));
          see.accept(caches.getCache("texts").get(List.of("a", "b, c")));
        });
  }

  @Test
  void keyGeneratorsAndResolversApply() {
    goesAsOnSpring(
        5,
        (books, caches, see) -> {
          Stream.of("a", "A").forEach(word -> see.accept(books.generated(word)));
          Stream.of("own", "foreign", "own,foreign", "foreign,own")
              .forEach(
                  names -> {
                    see.accept(books.resolved(names));
                    see.accept(books.resolved(names));
                    see.accept(caches.getCache("own").get(names, String.class));
                  });
        });
  }

  @Test
  void putsReplaceEntriesUnlessRefused() {
    goesAsOnSpring(
        3,
        (books, caches, see) -> {
          books.find(1);
          books.save(new Book(1, "new"));
          books.save(new Book(1, "secret"));
          see.accept(books.find(1));
        });
  }

  @Test
  void combinedOperationsRunInSpringsOrder() {
    goesAsOnSpring(
        7,
        (books, caches, see) -> {
          see.accept(books.count());
          see.accept(books.findAndIndex(1, false));
          see.accept(books.findAndIndex(1, false));
          see.accept(books.count());
          see.accept(books.findAndIndex(1, true));
          Book again = books.findAndIndex(1, true);
          see.accept(caches.getCache("titles").get(again.title(), Book.class));
          see.accept(books.alwaysRuns(2));
          see.accept(books.alwaysRuns(2));
          see.accept(books.find(2));
        });
  }

  @Test
  void evictionsFollowTheOutcomeUnlessTheyComeFirst() {
    goesAsOnSpring(
        4,
        (books, caches, see) -> {
          see.accept(books.find(1));
          books.delete(1, false);
          see.accept(thrownBy(() -> books.failLate(1)));
          see.accept(books.find(1));
          see.accept(thrownBy(() -> books.failEarly(1)));
          see.accept(books.find(1));
          books.delete(1, true);
          see.accept(books.find(1));
          books.clear();
          see.accept(books.find(1));
        });
  }

  @Test
  void theCacheInterfaceKeepsItsContract() {
    goesAsOnSpring(
        0,
        (books, caches, see) -> {
          Cache cache = caches.getCache("books");
          cache.put(1L, new Book(1, "put"));
          cache.put("nothing", null);
          see.accept(books.find(1));
          see.accept(cache.get("nothing"));
          see.accept(cache.get("missing"));
          see.accept(cache.putIfAbsent("nothing", "something"));
          see.accept(cache.putIfAbsent("new", "first"));
          see.accept(cache.putIfAbsent("new", "second"));
          see.accept(cache.get("loaded", () -> 5L));
          see.accept(cache.get("loaded", () -> 6L));
          see.accept(cache.retrieve("loaded").join());
          see.accept(cache.retrieve("later", () -> completedFuture("value")).join());
          see.accept(thrownBy(() -> cache.get("loaded", String.class)).split(":", -1)[0]);
          see.accept(
              thrownBy(
                      () ->
                          cache.get(
                              "failing",
                              () -> {
                                throw new IOException();
                              }))
                  .split(":", -1)[0]);
          see.accept(cache.evictIfPresent("new"));
          see.accept(cache.evictIfPresent("new"));
          cache.invalidate();
          see.accept(cache.get(1L));
        });
  }
}
