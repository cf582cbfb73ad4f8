package dev.corral.spring.internal.aop.plan;

import dev.corral.spring.CachePolicy;
import dev.corral.spring.internal.cache.Caches;
import dev.corral.spring.internal.cache.ServingManager;
import dev.corral.spring.internal.cache.SpringCache;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.cache.interceptor.SimpleKeyGenerator;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.StringValueResolver;

/** Makes each method's plan, and refuses annotations that could not work. */
public final class Planner {
  private static final Logger log = LoggerFactory.getLogger(Planner.class);

  private final CacheInterceptor spring;
  private final CacheOperationSource source;
  private final Caches caches;
  private final ConfigurableListableBeanFactory beans;
  private final CacheResolver defaultResolver;
  private final StandardEvaluationContext expressions = new StandardEvaluationContext();

  public Planner(
      CacheInterceptor spring,
      CacheOperationSource source,
      Caches caches,
      ConfigurableListableBeanFactory beans) {
    this.spring = spring;
    this.source = source;
    this.caches = caches;
    this.beans = beans;
    // Spring looks for its manager here, and may not have had its turn yet.
    spring.afterSingletonsInstantiated();
    this.defaultResolver = Objects.requireNonNull(spring.getCacheResolver());
    expressions.setBeanResolver(new BeanFactoryResolver(beans));
    // By default it would take the class loader of whichever thread first meets a type's name.
    expressions.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
  }

  /** Whether a {@code CachingConfigurer} sends annotations to a manager that is not Corral's. */
  public boolean defaultsToAnotherManager() {
    return defaultResolver instanceof SimpleCacheResolver simple
        && !(simple.getCacheManager() instanceof ServingManager);
  }

  /** Checks the methods, creates their caches and makes their value types known. */
  public void prepare(List<CachedMethod> methods) {
    Map<List<Object>, MethodPlan> readers = new HashMap<>();
    for (CachedMethod method : methods) {
      MethodPlan plan = plan(method.method(), method.targetClass());
      method.operations().forEach(declared -> introduce(plan, declared));
      for (Operation operation : plan.operations()) {
        for (Cache cache : Objects.requireNonNullElse(operation.fixedCaches(), List.<Cache>of())) {
          if (cache instanceof SpringCache own) {
            plan.view(own, operation);
            if (operation.kind() == Operation.Kind.READ) {
              checkReader(own.getName(), plan, operation, readers);
            }
          }
        }
      }
    }
  }

  /** Tells an annotation's caches of it, even if another manager serves them for now. */
  private void introduce(MethodPlan plan, CacheOperation declared) {
    Operation.Kind kind = Operation.Kind.of(declared);
    for (String written : declared.getCacheNames()) {
      String name = caches.policies().nameOf(written);
      if (kind.stores()) {
        caches.origin().holds(written, plan.valueType().type());
      }
      if (kind.reads()) {
        caches.twins(name).areLoadedAs(plan.method().keyType(declared));
      } else {
        caches.engine().noteEvictor(name, plan.method().describe(declared));
      }
    }
  }

  public MethodPlan plan(Method called, Class<?> targetClass) {
    CachedMethod method = CachedMethod.of(called, targetClass, source);
    StringValueResolver placeholders = beans::resolveEmbeddedValue;
    List<Operation> operations = new ArrayList<>();
    if (ReturnKind.isKnown(method) && !isForeign(method)) {
      method.statePolicies(caches.policies(), placeholders);
      method.operations().forEach(declared -> operations.add(operation(method, declared)));
      checkCombination(method, operations);
    } else if (method.needsCorral() || (caches.policies().takesOver() && method.hasTags())) {
      throw method.misuse(
          "Corral's annotations need a cache that Corral serves, and kotlinx-coroutines-reactor if the function suspends. Set takeover=serve for the cache, or use Spring's own here");
    }
    return new MethodPlan(
        method, caches, spring.getErrorHandler(), operations, method.policy(placeholders));
  }

  private boolean isForeign(CachedMethod method) {
    return method.operations().stream()
        .allMatch(
            declared ->
                Operation.Kind.of(declared) != Operation.Kind.EVICT_TAGS
                    && resolver(declared) instanceof SimpleCacheResolver simple
                    && !mayServe(simple.getCacheManager(), declared));
  }

  private static boolean mayServe(CacheManager manager, CacheOperation declared) {
    return manager instanceof ServingManager serving
        ? declared.getCacheNames().isEmpty()
            || declared.getCacheNames().stream().anyMatch(serving::mayServe)
        : manager instanceof CompositeCacheManager;
  }

  private Operation operation(CachedMethod method, CacheOperation declared) {
    Operation.Kind kind = Operation.Kind.of(declared);
    boolean early =
        kind.reads()
            || (declared instanceof CacheEvictOperation evict && evict.isBeforeInvocation());
    String result = early ? "" : "result";
    String unless =
        declared instanceof CacheableOperation read
            ? read.getUnless()
            : declared instanceof CachePutOperation put ? put.getUnless() : null;
    CachePolicy policy = kind.stores() ? method.policyAnnotation() : null;
    List<String> tags =
        policy != null
            ? List.of(policy.tags())
            : declared instanceof CorralOperation own ? own.tags : List.of();
    CacheResolver resolver = resolver(declared);
    return new Operation(
        kind,
        declared,
        kind == Operation.Kind.CLEAR
            ? null
            : expression(
                declared.getKey(),
                method,
                kind == Operation.Kind.READ_ALL ? "element" : result,
                true),
        expression(declared.getCondition(), method, result, false),
        expression(unless, method, "result", false),
        tags.stream()
            .map(
                tag ->
                    new CacheExpression(
                        tag, method, expressions, kind.stores() ? "" : result, true))
            .toList(),
        StringUtils.hasText(declared.getKeyGenerator())
            ? bean(KeyGenerator.class, declared.getKeyGenerator())
            : spring.getKeyGenerator(),
        resolver,
        kind == Operation.Kind.EVICT_TAGS ? List.of() : fixedCaches(method, declared, resolver));
  }

  private @Nullable CacheExpression expression(
      @Nullable String text, CachedMethod method, String extraName, boolean identifies) {
    return text == null || text.isBlank()
        ? null
        : new CacheExpression(text, method, expressions, extraName, identifies);
  }

  private CacheResolver resolver(CacheOperation declared) {
    if (StringUtils.hasText(declared.getCacheResolver())) {
      return bean(CacheResolver.class, declared.getCacheResolver());
    }
    return StringUtils.hasText(declared.getCacheManager())
        ? new SimpleCacheResolver(bean(CacheManager.class, declared.getCacheManager()))
        : defaultResolver;
  }

  private static @Nullable List<Cache> fixedCaches(
      CachedMethod method, CacheOperation declared, CacheResolver resolver) {
    if (resolver.getClass() != SimpleCacheResolver.class
        || !(((SimpleCacheResolver) resolver).getCacheManager() instanceof ServingManager manager)
        || !declared.getCacheNames().stream().allMatch(manager::servesAllAlike)) {
      return null;
    }
    if (declared.getCacheNames().isEmpty()) {
      throw method.misuse(
          "no cache is named. Name one in the annotation, or in @CacheConfig on the class");
    }
    return declared.getCacheNames().stream().map(manager::getCache).toList();
  }

  private <T> T bean(Class<T> type, String qualifier) {
    return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, type, qualifier);
  }

  private static void checkCombination(CachedMethod method, List<Operation> operations) {
    for (Operation operation : operations) {
      if (operation.kind() == Operation.Kind.READ_ALL
          && (operations.size() > 1 || operation.declared().getCacheNames().size() > 1)) {
        throw method.misuse(
            "@CacheableAll takes one cache and no other cache annotation. Move the others to a method of their own");
      }
    }
  }

  private void checkReader(
      String cache, MethodPlan plan, Operation read, Map<List<Object>, MethodPlan> readers) {
    if (read.key() == null && !(read.keyGenerator() instanceof SimpleKeyGenerator)) {
      return;
    }
    List<Class<?>> parameters =
        Stream.of(plan.method().specific().getParameterTypes())
            .filter(type -> !type.getName().equals("kotlin.coroutines.Continuation"))
            .<Class<?>>map(ClassUtils::resolvePrimitiveIfNecessary)
            .toList();
    Class<?> filtered = caches.policies().filteredKeyType(cache);
    if (filtered != null
        && read.key() == null
        && !mayBe(filtered, parameters.size() == 1 ? parameters.get(0) : SimpleKey.class)) {
      throw plan.method()
          .misuse(
              "cache '%s' has a Bloom filter of %s keys, which would hide every result of this method. Give the method a cache of its own"
                  .formatted(cache, filtered.getSimpleName()));
    }
    String key = String.valueOf(read.key());
    MethodPlan other = readers.putIfAbsent(List.of(cache, parameters, key), plan);
    if (other != null
        && !key.contains("method")
        && !key.contains("target")
        && other.valueType().clashesWith(plan.valueType())) {
      log.warn(
          "{} and {} keep different types under the same keys of cache '{}', so each will replace the other's entries. Give one of them another cache or key. See docs/troubleshooting.md#two-methods-share-a-key.",
          other.method(),
          plan.method(),
          cache);
    }
  }

  private static boolean mayBe(Class<?> wanted, Class<?> given) {
    return wanted.isAssignableFrom(given)
        || given.isAssignableFrom(wanted)
        || (Number.class.isAssignableFrom(wanted) && Number.class.isAssignableFrom(given));
  }
}
