package dev.corral.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Evicts each key of a collection, in batches, once the method has returned and its transaction has
 * committed.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface CacheEvictAll {

  /** The caches' names. Default: those in the class's {@code @CacheConfig}. */
  String[] value() default {};

  /**
   * An expression for the keys, such as {@code "#products.![id]"}, which may use {@code #result}.
   * Default: the keys that {@link CacheableAll} would make of the arguments.
   */
  String keys() default "";

  /** An expression that may use {@code #result}. If it is false, nothing is evicted. */
  String condition() default "";
}
