package dev.corral.spring;

import dev.corral.spring.internal.config.CorralImport;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AliasFor;

/**
 * Turns on Spring's cache annotations and runs them on Corral, in an application without Spring
 * Boot. With Boot, {@code @EnableCaching} is enough.
 *
 * <p>Corral uses the Redis of the context's {@code RedisConnectionFactory}, if it has one. To
 * choose the server or other settings, declare a {@link dev.corral.engine.Corral.Builder} bean.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@EnableCaching
@Import(CorralImport.class)
public @interface EnableCorral {

  /** As {@link EnableCaching#proxyTargetClass}. */
  @AliasFor(annotation = EnableCaching.class)
  boolean proxyTargetClass() default false;

  /** As {@link EnableCaching#mode}. Only proxies give plain {@code @Cacheable} its protection. */
  @AliasFor(annotation = EnableCaching.class)
  AdviceMode mode() default AdviceMode.PROXY;

  /** As {@link EnableCaching#order}. */
  @AliasFor(annotation = EnableCaching.class)
  int order() default Ordered.LOWEST_PRECEDENCE;
}
