package dev.corral.spring.internal.config;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** Looks for beans of types that may not be on the class path. */
final class Beans {
  private Beans() {}

  static boolean hasClass(ConfigurableListableBeanFactory beans, String type) {
    return ClassUtils.isPresent(type, beans.getBeanClassLoader());
  }

  static List<String> namesOf(ConfigurableListableBeanFactory beans, String type) {
    return hasClass(beans, type)
        ? List.of(
            BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                beans, ClassUtils.resolveClassName(type, beans.getBeanClassLoader()), true, false))
        : List.of();
  }

  static List<Class<?>> annotatedWith(
      ConfigurableListableBeanFactory beans, Class<? extends Annotation> annotation) {
    List<Class<?>> classes = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = beans.getType(name, false);
      if (type != null
          && AnnotatedElementUtils.hasAnnotation(ClassUtils.getUserClass(type), annotation)) {
        classes.add(ClassUtils.getUserClass(type));
      }
    }
    return classes;
  }
}
