package dev.semel.spring.internal.durable;

import dev.semel.spring.Contexts;
import dev.semel.spring.Runs;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.Configurations;

/** A Boot application that stalls in the last step of a checkout, after the charge, until it is killed. */
final class DurableNode {
    private DurableNode() {}

    public static void main(String[] arguments) {
        DurableShop.BEFORE.put("cart-1" + "ship", () -> {
            System.out.println("stalled after the charge");
            Runs.gate("never").join();
        });
        try (var context = new SpringApplicationBuilder(DurableShop.class, DurableShop.Steps.class)
                .sources(Configurations.getClasses(Contexts.configurations(Contexts.withJdbc("Jackson"))))
                .web(WebApplicationType.NONE)
                .run(arguments)) {
            DurableShop.as(
                    "ann", () -> context.getBean(DurableShop.class).checkOut(new DurableShop.Cart("cart-1", "tea")));
        }
    }
}
