package dev.corral.spring.internal.aop.run;

import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.LogLimit;
import dev.corral.spring.internal.aop.plan.CorralOperation;
import dev.corral.spring.internal.aop.plan.MethodPlan;
import dev.corral.spring.internal.aop.plan.Planner;
import dev.corral.spring.internal.cache.Caches;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperationSource;

/**
 * Takes the place of Spring's interceptor, and so its position among security, transaction and
 * other advice.
 *
 * <p>Through the {@code Cache} interface, Spring's own would never say that a method had thrown or
 * that {@code unless} had refused its result, could not tell a load from a {@code @CachePut}, and
 * would block on a future's thread. It still supplies the key generator, resolver and error
 * handler, and it serves each call that touches none of Corral's caches.
 */
public final class CorralInterceptor implements MethodInterceptor {
  private final CacheInterceptor spring;
  private final CacheOperationSource source;

  /** Nearly every method has one target class, so a short chain spares a compound key. */
  private final Map<Method, Advised> methods = new ConcurrentHashMap<>();

  private volatile @Nullable Planner planner;

  /**
   * A method's plan, and what its calls share.
   *
   * @param targetClass that of the object behind the proxy, which may be another proxy
   * @param next the same method on another class
   */
  private record Advised(
      Class<?> targetClass,
      MethodPlan plan,
      @Nullable DirectHit direct,
      ReturnAdapter adapter,
      Refreshes refreshes,
      LogLimit warnings,
      @Nullable Advised next) {}

  private CorralInterceptor(CacheInterceptor spring, CacheOperationSource source) {
    this.spring = spring;
    this.source = source;
  }

  /** Installs one in the advisor, unless the application has put advice of its own there. */
  public static @Nullable CorralInterceptor install(
      BeanFactoryCacheOperationSourceAdvisor advisor) {
    if (!(advisor.getAdvice() instanceof CacheInterceptor spring)
        || spring.getClass() != CacheInterceptor.class) {
      return null;
    }
    CacheOperationSource source =
        CorralOperation.addTo(Objects.requireNonNull(spring.getCacheOperationSource()));
    CorralInterceptor interceptor = new CorralInterceptor(spring, source);
    advisor.setCacheOperationSource(source);
    advisor.setAdvice(interceptor);
    return interceptor;
  }

  /** Begins to cache. Like Spring's interceptor, it does not while the beans are being created. */
  public Planner start(Caches caches, ConfigurableListableBeanFactory beans) {
    Planner started = new Planner(spring, source, caches, beans);
    planner = started;
    return started;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation joinPoint) throws Throwable {
    Object target = joinPoint.getThis();
    if (target == null || !(joinPoint instanceof ProxyMethodInvocation proxied)) {
      return spring.invoke(joinPoint);
    }
    Advised method = find(methods.get(joinPoint.getMethod()), target);
    if (method == null) {
      Planner started = planner;
      if (started == null) {
        return spring.invoke(joinPoint);
      }
      method = add(started, joinPoint.getMethod(), target);
    }
    DirectHit direct = method.direct();
    if (direct != null && !method.refreshes().any()) {
      Object hit = direct.answer(joinPoint.getArguments());
      if (hit != CacheView.NO_HIT) {
        return hit;
      }
    }
    return run(method, proxied);
  }

  private @Nullable Object run(Advised method, ProxyMethodInvocation joinPoint) throws Throwable {
    if (method.plan().isLeftToSpring()) {
      return spring.invoke(joinPoint);
    }
    Invocation invocation =
        new Invocation(method.plan(), method.refreshes(), method.warnings(), joinPoint);
    if (!invocation.concernsCorral()) {
      return spring.invoke(joinPoint);
    }
    return invocation.isUncached() ? joinPoint.proceed() : method.adapter().answer(invocation);
  }

  private static @Nullable Advised find(@Nullable Advised first, Object target) {
    Advised each = first;
    while (each != null && each.targetClass() != target.getClass()) {
      each = each.next();
    }
    return each;
  }

  private Advised add(Planner started, Method method, Object target) {
    // The target may itself be a proxy, as a Spring Data repository is.
    MethodPlan plan = started.plan(method, AopProxyUtils.ultimateTargetClass(target));
    ReturnAdapter adapter = ReturnAdapter.of(plan);
    DirectHit direct = DirectHit.of(plan);
    Refreshes refreshes = new Refreshes(plan, adapter::await);
    // If two threads race here, both go on with the first one's.
    Advised first =
        methods.compute(
            method,
            (same, known) ->
                find(known, target) != null
                    ? known
                    : new Advised(
                        target.getClass(),
                        plan,
                        direct,
                        adapter,
                        refreshes,
                        new LogLimit(),
                        known));
    return Objects.requireNonNull(find(first, target));
  }
}
