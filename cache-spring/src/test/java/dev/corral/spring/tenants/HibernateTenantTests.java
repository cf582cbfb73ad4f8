package dev.corral.spring.tenants;

import static dev.corral.spring.tenants.Tenants.as;
import static dev.corral.spring.tenants.Tenants.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.corral.CacheSpec;
import dev.corral.spring.CacheScope;
import dev.corral.spring.support.Fleet;
import dev.corral.spring.support.Log;
import dev.corral.spring.support.Runners;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.Proxy;
import java.text.Collator;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ClassUtils;

/** Boot applications with Hibernate's multi-tenancy, and no word to Corral about it. */
@Tag("heavy")
class HibernateTenantTests {
  private static final String RESOLVER = "hibernate.tenant_identifier_resolver";
  private static final String BY_NAME =
      "spring.jpa.properties." + RESOLVER + "=" + Tenants.class.getName();

  @RegisterExtension static final Fleet fleet = new Fleet();
  @RegisterExtension final Log log = new Log();
  private final String database = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";

  static class Database {
    @Bean
    DataSource dataSource(Environment environment) {
      return new DriverManagerDataSource(environment.getRequiredProperty("database"));
    }

    @Bean
    PersistenceManagedTypes entities() {
      return PersistenceManagedTypes.of(Shop.Product.class.getName());
    }
  }

  private static Class<?> boots(String name) {
    String four = "org.springframework.boot.hibernate.autoconfigure." + name;
    return ClassUtils.resolveClassName(
        ClassUtils.isPresent(four, null)
            ? four
            : "org.springframework.boot.autoconfigure.orm.jpa." + name,
        null);
  }

  private Object[] application(Object... more) {
    return Stream.of(
            Stream.of(Database.class, Shop.class, "database=" + database),
            Stream.of(more),
            Stream.of(
                boots("HibernateJpaAutoConfiguration"), "spring.jpa.hibernate.ddl-auto=update"))
        .flatMap(parts -> parts)
        .toArray();
  }

  private static ApplicationContext stocked(ApplicationContext node) {
    for (String tenant : List.of("a", "b")) {
      run(
          tenant,
          () -> hibernate(node).inTransaction(session -> session.persist(new Shop.Product())));
    }
    return node;
  }

  private static SessionFactory hibernate(ApplicationContext node) {
    return node.getBean(EntityManagerFactory.class).unwrap(SessionFactory.class);
  }

  private static TransactionTemplate transactions(ApplicationContext node) {
    return new TransactionTemplate(node.getBean(PlatformTransactionManager.class));
  }

  private static int reads(Runnable work) {
    int before = fleet.source().reads();
    work.run();
    return fleet.source().reads() - before;
  }

  private static void assertApart(Shop shop) {
    Runnable asEach =
        () -> {
          assertThat(as("root", shop::owners)).isEqualTo("a b");
          assertThat(as("a", shop::owners)).isEqualTo("a");
          assertThat(as("b", shop::owners)).isEqualTo("b");
        };
    asEach.run();
    assertThat(reads(asEach)).isZero();
  }

  @BeforeEach
  void writeRows() {
    fleet.source().write(1L, "old").write(2L, "old");
  }

  static class ByCustomizer {
    /** The interface has another name in each version of Boot. */
    @Bean
    @SuppressWarnings("unchecked")
    static BeanFactoryPostProcessor customizer() {
      return beans ->
          beans.registerSingleton(
              "resolverCustomizer",
              Proxy.newProxyInstance(
                  Shop.class.getClassLoader(),
                  new Class<?>[] {boots("HibernatePropertiesCustomizer")},
                  (proxy, method, arguments) ->
                      method.getName().equals("customize")
                          ? ((Map<String, Object>) arguments[0]).put(RESOLVER, new Tenants())
                          : method.invoke(beans, arguments)));
    }
  }

  @Test
  void tenantsStayApartAndEveryWriteReachesThemAll() {
    ApplicationContext one = stocked(fleet.node(application(BY_NAME)));
    ApplicationContext two = fleet.node(application(ByCustomizer.class));
    Shop writer = one.getBean(Shop.class);
    Shop reader = two.getBean(Shop.class);
    assertApart(writer);
    assertThat(reads(() -> assertApart(reader))).isZero();

    dev.corral.Cache<Long, String> typed =
        one.getBean(dev.corral.CacheManager.class)
            .cache(CacheSpec.of("countries", Long.class, String.class));
    Cache springs = one.getBean(CacheManager.class).getCache("countries");
    Map<String, Runnable> writes = new LinkedHashMap<>();
    writes.put("evict", () -> writer.evict(1L));
    writes.put("early", () -> writer.evictEarly(1));
    writes.put("put", () -> writer.put(1));
    writes.put("put later", () -> writer.putLater(1).join());
    writes.put("by hand", () -> springs.evictIfPresent(1));
    writes.put("refresh", () -> typed.refresh(1L, fleet.source()::read));
    writes.put("batch", () -> typed.evictAll(LongStream.range(-20, 2).boxed().toList()));
    writes.put("clear", writer::clear);
    Map<String, Consumer<Runnable>> writers = new LinkedHashMap<>();
    writers.put("nobody", Runnable::run);
    writers.put("a", write -> run("a", write));
    writers.put(
        "root",
        write -> run("root", () -> transactions(one).executeWithoutResult(tx -> write.run())));
    Function<Shop, List<String>> seen =
        shop ->
            List.of(
                shop.country(1L),
                as("a", () -> shop.country(1L)),
                as("b", () -> shop.countries(List.of(1L, 2L)).get(1L)));
    Stream.of(writer, reader).forEach(shop -> assertThat(seen.apply(shop)).containsOnly("old"));
    writes.forEach(
        (name, write) ->
            writers.forEach(
                (who, caller) -> {
                  String value = name + " as " + who;
                  fleet.source().write(1L, value);
                  caller.accept(write);
                  assertThat(seen.apply(writer)).containsOnly(value);
                  await()
                      .pollInSameThread()
                      .pollInterval(Duration.ofMillis(2))
                      .untilAsserted(() -> assertThat(seen.apply(reader)).containsOnly(value));
                  if (!name.equals("clear")) {
                    assertThat(reads(() -> run("b", () -> reader.country(2L)))).isZero();
                  }
                }));

    run("a", () -> writer.put(1));
    assertThat(reads(() -> run("a", () -> writer.country(1L)))).as("a put stands").isZero();

    // It names its entries as 0.1.0 does.
    Cache unaware = fleet.node().getBean(CacheManager.class).getCache("countries");
    unaware.put(3L, "some tenant's");
    assertThat(writer.country(3L)).isNull();
    unaware.put(4L, "old");
    run("a", () -> writer.evict(4L));
    await().pollInterval(Duration.ofMillis(2)).until(() -> unaware.get(4L) == null);
  }

  /** Its text hides what tells two of them apart. */
  record Account(int number) {
    @Override
    public String toString() {
      return "an account";
    }
  }

  @Test
  void oddResolversSessionsAndKeys() {
    ApplicationContext node = stocked(fleet.inProcess(application(BY_NAME)));
    Shop shop = node.getBean(Shop.class);
    hibernate(node).getStatistics().setStatisticsEnabled(true);

    Supplier<Object> failing =
        () -> {
          throw new IllegalStateException("No request");
        };
    assertThat(Tenants.resolvedBy(failing, () -> shop.country(1L))).isEqualTo("old");
    assertThat(reads(() -> shop.country(1L))).isZero();
    assertThat(Tenants.resolvedBy(() -> shop.country(1L), () -> shop.country(2L))).isEqualTo("old");
    assertThat(
            reads(
                () -> Stream.of(1, 2, 1).forEach(n -> as(new Account(n), () -> shop.country(1L)))))
        .isEqualTo(2);
    assertThat(hibernate(node).getStatistics().getSessionOpenCount()).isZero();

    // The session is a's, whatever the resolver says by now.
    String inAs = as("a", () -> transactions(node).execute(tx -> as("b", shop::owners)));
    assertThat(inAs).isEqualTo("a");
    assertApart(shop);

    for (Object key : List.of("b:1", List.of("b", 1), Collator.getInstance())) {
      fleet.source().write(key, "old");
      run("b", () -> shop.country(key));
      fleet.source().write(key, "new");
      run("a", () -> shop.evict(key));
      assertThat(as("b", () -> shop.country(key))).isEqualTo("new");
    }

    Cache byHand = node.getBean(CacheManager.class).getCache("byHand");
    for (String tenant : List.of("a", "b")) {
      assertThat(as(tenant, () -> byHand.get(1))).isNull();
      run(tenant, () -> byHand.put(1, tenant));
    }
    assertThat(as("a", () -> byHand.get(1, String.class))).as("after b's load").isEqualTo("a");

    run("b", () -> shop.country(1L));
    run(
        "a",
        () ->
            transactions(node)
                .executeWithoutResult(
                    tx -> {
                      shop.evict(1L);
                      tx.setRollbackOnly();
                    }));
    assertThat(reads(() -> run("b", () -> shop.country(1L)))).as("after a rollback").isZero();

    assertThat(as("a", () -> shop.renewed(1))).isEqualTo("a old");
    fleet.source().write(1L, "new");
    fleet.clock().advance(Duration.ofSeconds(61));
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(
            () -> {
              String value = as("a", () -> shop.renewed(1));
              assertThat(value).startsWith("a ");
              return value.equals("a new");
            });
    assertThat(log.text()).contains("lacks its caller's Hibernate tenant", "ContextRegistry");
  }

  @Test
  void noResolverMakesACallThrowOrMissInSilence() {
    Shop shop = fleet.inProcess(application(BY_NAME)).getBean(Shop.class);

    // Kotlin and Lombok throw checked exceptions undeclared, and Kotlin's TODO() throws an Error.
    for (Throwable noTenant : List.of(new Exception(), new AssertionError())) {
      Supplier<Object> failing = () -> undeclared(noTenant);
      assertThat(Tenants.resolvedBy(failing, () -> shop.country(1L))).isEqualTo("old");
    }
    assertThat(fleet.source().reads()).isOne();

    assertThat(
            reads(
                () -> Stream.of(1, 2).forEach(n -> as(new Shop.Product(), () -> shop.country(1L)))))
        .isEqualTo(2);
    assertThat(log.text()).containsOnlyOnce("tenant id is a " + Shop.Product.class.getName());
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> Object undeclared(Throwable failure) throws E {
    throw (E) failure;
  }

  /** Hibernate 7 finds such a bean by itself, and 6 ignores it. */
  @Test
  void aResolverBeanCountsIfHibernateUsesIt() {
    ApplicationContext node = fleet.inProcess(application(Tenants.class));
    Shop shop = node.getBean(Shop.class);
    boolean used =
        hibernate(node).getSessionFactoryOptions().getCurrentTenantIdentifierResolver() != null;
    assertThat(reads(() -> List.of("a", "b").forEach(tenant -> as(tenant, () -> shop.country(1L)))))
        .isEqualTo(used ? 2 : 1);
  }

  @Test
  void withoutAResolverEntriesAreAsPlainAsEver() {
    ApplicationContext node = fleet.node(application());
    node.getBean(Shop.class).country(1L);
    assertThat(Runners.policy(node, "countries")).doesNotContainKey("tags");
    assertThat(fleet.redis().list("KEYS", "*countries:*")).containsExactly("test:countries:{1}");
  }

  static class OwnScope {
    @Bean
    CacheScope scope() {
      return cache -> cache.equals("countries") ? null : (String) Tenants.current();
    }
  }

  @Test
  void theApplicationsScopeDecides() {
    ApplicationContext node = stocked(fleet.inProcess(application(BY_NAME, OwnScope.class)));
    Shop shop = node.getBean(Shop.class);
    assertApart(shop);
    run("a", () -> shop.country(1L));
    assertThat(reads(() -> run("b", () -> shop.country(1L)))).isZero();
    run("a", node.getBean(CacheManager.class).getCache("owners")::clear);
    assertThat(reads(() -> run("b", shop::owners))).isZero();
  }

  /** Has the tenant in the name of one cache. The name of the other holds "a" by chance. */
  static class OwnManager {
    @Bean
    CacheManager cacheManager() {
      return new ConcurrentMapCacheManager() {
        @Override
        public Cache getCache(String name) {
          return super.getCache((name.equals("owners") ? Tenants.current() : "a") + ":" + name);
        }
      };
    }
  }

  @Test
  void aManagerThatPartsTenantsKeepsTheirWritesApart() {
    ApplicationContext node =
        stocked(
            fleet.inProcess(
                application(BY_NAME, OwnManager.class, "corral.defaults.takeover=serve")));
    Shop shop = node.getBean(Shop.class);
    assertApart(shop);
    run("a", () -> node.getBean(CacheManager.class).getCache("owners").clear());
    assertThat(reads(() -> run("b", shop::owners))).isZero();
    assertThat(reads(() -> run("a", shop::owners))).isOne();

    run("b", () -> shop.country(1L));
    fleet.source().write(1L, "new");
    run("a", () -> shop.evict(1L));
    assertThat(as("b", () -> shop.country(1L))).isEqualTo("new");
  }

  @Test
  void aCacheThatIsOlderThanItsTenantsLosesNoWrite() {
    ApplicationContext parent = fleet.inProcess("database=" + database);
    Cache cache = parent.getBean(CacheManager.class).getCache("countries");
    try (var child = new AnnotationConfigApplicationContext()) {
      child.setParent(parent);
      TestPropertyValues.of(BY_NAME).applyTo(child);
      child.register(Database.class, boots("HibernateJpaAutoConfiguration"));
      child.refresh();
      run("b", () -> cache.put(1, "b's"));
      assertThat(as("b", () -> cache.get(1, String.class))).isEqualTo("b's");
      assertThat(as("a", () -> cache.get(1))).isNull();
      run("a", () -> cache.evict(1));
      assertThat(as("b", () -> cache.get(1))).isNull();
      assertThat(log.text()).containsOnlyOnce("Each write clears cache 'countries'");
    }
  }

  /** Hibernate starts only once two tenants have used a cache. */
  static class LateHibernate {
    final CompletableFuture<Void> used = new CompletableFuture<>();

    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory(
        DataSource source, PersistenceManagedTypes entities) {
      var unit = new LocalContainerEntityManagerFactoryBean();
      unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      unit.setDataSource(source);
      unit.setManagedTypes(entities);
      unit.setJpaPropertyMap(Map.of(RESOLVER, new Tenants(), "hibernate.hbm2ddl.auto", "update"));
      unit.setBootstrapExecutor(new TaskExecutorAdapter(used::thenRunAsync));
      return unit;
    }

    @Bean
    List<String> early(dev.corral.CacheManager caches) {
      var cache = caches.cache(CacheSpec.of("early", Long.class, String.class));
      List<String> values =
          Stream.of("a", "b").map(tenant -> as(tenant, () -> cache.get(1L, id -> tenant))).toList();
      cache.warm(Stream.of(2L), ids -> Map.of(2L, "warm"));
      used.complete(null);
      return values;
    }
  }

  @Test
  void whileHibernateStartsNoCallerWaitsOrShares() {
    ApplicationContext node =
        fleet.inProcess(Database.class, Shop.class, LateHibernate.class, "database=" + database);
    assertThat(node.getBean("early")).isEqualTo(List.of("a", "b"));
    assertApart(stocked(node).getBean(Shop.class));
    assertThat(log.text())
        .containsOnlyOnce("was used before Hibernate had started")
        .doesNotContain("lacks its caller's Hibernate tenant");
  }

  /** Hibernate's own kind of factory, with no tenants, which starts once a cache has been used. */
  static class LateSessionFactory {
    private static final String FOUR = "org.springframework.orm.jpa.hibernate.";

    final CompletableFuture<Void> used = new CompletableFuture<>();

    @Bean
    FactoryBean<SessionFactory> sessionFactory(DataSource source) {
      String name = "LocalSessionFactoryBean";
      var unit =
          new BeanWrapperImpl(
              ClassUtils.resolveClassName(
                  (ClassUtils.isPresent(FOUR + name, null)
                          ? FOUR
                          : "org.springframework.orm.hibernate5.")
                      + name,
                  null));
      unit.setPropertyValue("dataSource", source);
      unit.setPropertyValue("bootstrapExecutor", new TaskExecutorAdapter(used::thenRunAsync));
      @SuppressWarnings("unchecked")
      var factory = (FactoryBean<SessionFactory>) unit.getWrappedInstance();
      return factory;
    }

    @Bean
    List<String> early(SessionFactory starting, dev.corral.CacheManager caches) throws Exception {
      Supplier<List<String>> twice =
          () -> {
            var cache = caches.cache(CacheSpec.of("early", Long.class, String.class));
            return List.of(cache.get(1L, id -> "first"), cache.get(1L, id -> "second"));
          };
      try {
        return CompletableFuture.supplyAsync(twice).get(1, TimeUnit.MINUTES);
      } finally {
        used.complete(null);
      }
    }
  }

  @Test
  void withoutTenantsACacheWorksWhileASessionFactoryStarts() {
    ApplicationContext node =
        fleet.inProcess(Database.class, LateSessionFactory.class, "database=" + database);
    assertThat(node.getBean("early")).isEqualTo(List.of("first", "first"));
  }
}
