package dev.corral.spring.mapping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.spring.CacheScope;
import dev.corral.spring.internal.boot.CorralAutoConfiguration;
import dev.corral.spring.mapping.Folder.Note;
import dev.corral.spring.support.Log;
import dev.corral.spring.support.Runners;
import dev.corral.testing.RedisServer;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.hibernate.Hibernate;
import org.hibernate.LazyInitializationException;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/** Hits under Hibernate's own features: tenant columns, filters and its second-level cache. */
@Tag("heavy")
class MappingTests {
  private static final List<AnnotationConfigApplicationContext> nodes = new ArrayList<>();
  private static RedisServer redis;
  private static SessionFactory database;
  private static String tenant = "a";

  @RegisterExtension final Log log = new Log();
  private String cacheName = "c" + UUID.randomUUID();

  private static final class Tenants implements CurrentTenantIdentifierResolver<String> {
    @Override
    public String resolveCurrentTenantIdentifier() {
      return tenant;
    }

    @Override
    public boolean validateExistingCurrentSessions() {
      return false;
    }
  }

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    Configuration settings =
        new Configuration()
            .addAnnotatedClass(Folder.class)
            .addAnnotatedClass(Note.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:" + UUID.randomUUID())
            .setProperty("hibernate.hbm2ddl.auto", "create");
    settings.getProperties().put("hibernate.tenant_identifier_resolver", new Tenants());
    settings.getProperties().put("hibernate.cache.region.factory_class", new MapRegions());
    database = settings.buildSessionFactory();
    while (nodes.size() < 2) {
      var node = new AnnotationConfigApplicationContext();
      TestPropertyValues.of(
              "corral.redis.url=" + redis.url(), "corral.namespace=n", "corral.redis-timeout=5s")
          .applyTo(node);
      node.getBeanFactory().registerSingleton("database", database);
      // Tenants share entries here, so that one can touch another's associations.
      node.registerBean(CacheScope.class, () -> cache -> null);
      node.register(CorralAutoConfiguration.class);
      node.refresh();
      nodes.add(node);
    }
  }

  @AfterAll
  static void stop() {
    nodes.forEach(AnnotationConfigApplicationContext::close);
    database.close();
    redis.close();
  }

  @BeforeEach
  void stock() {
    database.getSchemaManager().truncateMappedObjects();
    database.getCache().evictAllRegions();
    tenant = "a";
    inTransaction(session -> session.persist(new Folder()));
    inTransaction(
        session ->
            List.of("deleted", "draft", "final")
                .forEach(text -> session.persist(new Note(text, folder(session)))));
  }

  private static Folder folder(Session session) {
    return session.find(Folder.class, 1L);
  }

  private static void inTransaction(Consumer<Session> work) {
    database.inTransaction(
        session -> {
          TransactionSynchronizationManager.bindResource(
              database, new EntityManagerHolder(session));
          try {
            work.accept(session);
          } finally {
            TransactionSynchronizationManager.unbindResource(database);
          }
        });
  }

  private <T> Cache<String, T> cache(int node, Class<T> type) {
    return nodes
        .get(node)
        .getBean(CacheManager.class)
        .cache(CacheSpec.of(cacheName, String.class, type));
  }

  private <T> void load(Class<T> type, Function<Session, T> loader) {
    inTransaction(session -> cache(0, type).get("key", key -> loader.apply(session)));
  }

  private <T> T hit(int node, Class<T> type) {
    return cache(node, type)
        .get(
            "key",
            key -> {
              throw new AssertionError("A miss: " + log.text());
            });
  }

  @Test
  void aTenantColumnAndARestrictionHoldInAnySession() {
    load(Folder.class, MappingTests::folder);
    assertThat(hit(1, Folder.class).texts()).containsExactly("draft", "final");
    tenant = "b";
    Runnable asAnother =
        () ->
            assertThatThrownBy(hit(1, Folder.class)::texts)
                .isInstanceOf(LazyInitializationException.class)
                .hasMessageContaining("CacheScope");
    asAnother.run();
    inTransaction(session -> asAnother.run());
  }

  @Test
  void aProxyDoesNotLoadAnotherTenantsRow() {
    load(Note.class, session -> session.find(Note.class, "final"));
    assertThat(hit(1, Note.class).folder.texts()).containsExactly("draft", "final");
    tenant = "b";
    assertThatThrownBy(hit(1, Note.class).folder::texts).hasMessageContaining("Folder");
  }

  @Test
  void aHitNeverShowsRowsThatTheLoadersFilterHid() {
    Function<Session, Folder> published =
        session -> {
          session.enableFilter("published");
          return folder(session);
        };
    Cache<String, Folder> folders = cache(0, Folder.class);
    folders.get("closed", key -> database.fromSession(published));
    for (String key : List.of("open", "open", "closed")) {
      inTransaction(
          session ->
              assertThat(folders.get(key, same -> published.apply(session)).texts())
                  .containsExactly("final"));
    }
    assertThat(log.text()).contains("filter", "[published]", "autoEnabled");
  }

  @Test
  void aFilterOnQueriesAloneIsNoObstacleAndTheCallersOwnApplies() {
    load(
        Folder.class,
        session -> {
          session.enableFilter("queriesOnly");
          return folder(session);
        });
    inTransaction(
        session -> {
          session.enableFilter("published");
          assertThat(hit(1, Folder.class).texts()).containsExactly("final");
        });
  }

  @Test
  void aCollectionInTheSecondLevelCacheLoadsAndStaysRight() {
    load(Folder.class, MappingTests::folder);
    assertThat(hit(0, Folder.class).tags).containsExactly("red");
    inTransaction(session -> assertThat(hit(1, Folder.class).tags).containsExactly("red"));
    inTransaction(session -> folder(session).tags.add("blue"));
    assertThat(hit(1, Folder.class).tags).containsOnly("red", "blue");
    inTransaction(session -> assertThat(folder(session).tags).containsOnly("red", "blue"));
  }

  /** Hibernate 7 has only {@code merge}. */
  private static void write(Session session, Folder hit) {
    Method update = ReflectionUtils.findMethod(Session.class, "update", Object.class);
    if (update == null) {
      session.merge(hit);
    } else {
      ReflectionUtils.invokeMethod(update, session, hit);
    }
  }

  private static void assertRows(Set<String> tags, String... texts) {
    inTransaction(
        session -> {
          assertThat(folder(session).tags).isEqualTo(tags);
          assertThat(folder(session).texts()).containsExactly(texts);
        });
  }

  @Test
  void writingAnUntouchedHitKeepsItsRows() {
    load(Folder.class, MappingTests::folder);
    inTransaction(session -> write(session, hit(1, Folder.class)));
    assertRows(Set.of("red"), "draft", "final");
  }

  @Test
  void writingAHitWritesTheChangesToWhatItLoaded() {
    load(Folder.class, MappingTests::folder);
    Folder hit = hit(1, Folder.class);
    hit.tags.add("blue");
    hit.notes.removeIf(note -> note.text.equals("draft"));
    inTransaction(session -> write(session, hit));
    assertRows(Set.of("red", "blue"), "final");
  }

  private static Folder fetched(Session session) {
    Folder folder = folder(session);
    Hibernate.initialize(folder.notes);
    return folder;
  }

  @Test
  void aHashCodeOverBothEndsOfALoadedBagEndsAsOnAMiss() {
    load(Folder.class, MappingTests::fetched);
    for (int node = 0; node < 2; node++) {
      Folder hit = hit(node, Folder.class);
      assertThat(Set.copyOf(hit.notes).size()).isEqualTo(2);
      assertThat(hit.equals(hit(node, Folder.class))).isFalse();
      assertThat(hit.notes.get(0).folder).isSameAs(hit);
      inTransaction(session -> session.merge(hit));
      assertRows(Set.of("red"), "draft", "final");
    }
  }

  /** Rewrites the entry's payload, with a right checksum. */
  private void forge(String real, String forged) {
    byte[] key =
        redis.list("KEYS", "*" + cacheName + "*key*").stream()
            .filter(name -> name.endsWith("key") || name.endsWith("key}"))
            .findFirst()
            .orElseThrow()
            .getBytes(ISO_8859_1);
    String entry = new String((byte[]) redis.call("GET".getBytes(ISO_8859_1), key), ISO_8859_1);
    assertThat(entry).contains(real);
    byte[] bytes = entry.replace(real, forged).getBytes(ISO_8859_1);
    CRC32C sum = new CRC32C();
    sum.update(bytes, 0, 2);
    sum.update(bytes, 6, bytes.length - 6);
    ByteBuffer.wrap(bytes).putInt(2, (int) sum.getValue());
    redis.call("SET".getBytes(ISO_8859_1), key, bytes);
  }

  @Test
  void aForgedHandleIsAMiss() {
    String folder = '"' + Folder.class.getName() + '"';
    String note = '"' + Note.class.getName() + '"';
    String real = "\"entity\"," + folder + "," + folder + ",\"database\",{\"long\":1}";
    List<String> handles =
        List.of(
            "\"entity\"," + note + "," + note + ",\"database\",\"final\"",
            "\"entity\"," + folder + "," + note + ",\"database\",\"final\"",
            "\"entity\"," + folder + "," + folder + ",\"database\",\"1\"",
            "\"projection\",\"org.hibernate.Session\",\"\",\"\",\"text\"",
            "\"projection\",\"java.lang.Runnable\",\"\",\"\",\"text\"",
            real.replace(":1}", ":2}"));
    for (String handle : handles) {
      cacheName = "c" + UUID.randomUUID();
      load(Note.class, session -> session.find(Note.class, "final"));
      forge(real, handle);
      Note read = cache(1, Note.class).get("key", key -> new Note("loaded", null));
      // The last is well formed, and shows that the checksum is not what refuses the others.
      assertThat(read.text).as(handle).isEqualTo(handle.endsWith(":2}") ? "final" : "loaded");
    }
  }

  record Notes(List<Note> all) {}

  @Test
  void suchABagIsCachedAheadOfItsOwner() {
    load(Notes.class, session -> new Notes(fetched(session).notes));
    List<Note> all = hit(1, Notes.class).all();
    assertThat(Set.copyOf(all).size()).isEqualTo(2);
    assertThat(all.get(0).folder.notes).isSameAs(all);
  }

  @Test
  void aFactoryThatIsNotHibernatesDoesNotStopTheApplication() {
    for (RuntimeException failure :
        new RuntimeException[] {new PersistenceException(), new IllegalStateException(), null}) {
      InvocationHandler other =
          (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
              return method.invoke(this, arguments);
            } else if (failure != null && method.getName().equals("unwrap")) {
              throw failure;
            }
            return null;
          };
      Class<?>[] type = {EntityManagerFactory.class};
      Runners.application()
          .withBean(
              EntityManagerFactory.class,
              () ->
                  (EntityManagerFactory)
                      Proxy.newProxyInstance(getClass().getClassLoader(), type, other))
          .run(context -> assertThat(context).hasNotFailed());
    }
  }
}
