package dev.semel.spring;

import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the indicator by reflection, since the Boot lines keep its types in different packages. */
public final class MessagingHealth {
    private MessagingHealth() {}

    /** The status, and then the details. */
    public static String of(ApplicationContext context) {
        return of(context, "semelMessagingHealthIndicator");
    }

    /** The same for another indicator. */
    public static String of(ApplicationContext context, String bean) {
        Object indicator = context.getBean(bean);
        return String.valueOf(ReflectionUtils.invokeMethod(
                ClassUtils.getMethod(indicator.getClass().getInterfaces()[0], "health"), indicator));
    }
}
