package dev.semel.spring.internal.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

class StartupTest {

    static Stream<Class<?>> mistakes() {
        return Arrays.stream(Mistakes.class.getDeclaredClasses())
                .filter(type -> !type.isAnnotation() && !type.isRecord());
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void refusesWhatCannotWorkAndNamesTheMethod(Class<?> bean) {
        Mistakes.Says says = bean.getAnnotation(Mistakes.Says.class);

        (says.sql() ? Contexts.on(Contexts.newH2()).withUserConfiguration(bean) : Contexts.inMemory(bean))
                .run(context -> assertThat(Contexts.report(context)).contains(bean.getName() + ".run", says.value()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"singleton", "prototype"})
    void checksBeansThatNobodyHasAskedFor(String scope) {
        Contexts.inMemory()
                .withBean("late", Mistakes.Misspelt.class, Mistakes.Misspelt::new, bean -> {
                    bean.setLazyInit(true);
                    bean.setScope(scope);
                })
                .run(context -> assertThat(Contexts.report(context)).contains("Misspelt.run"));
    }

    public static class First implements Runnable {
        @Idempotent(name = "same", key = "'order:' + #id")
        public void place(String id) {}

        @Override
        public void run() {}
    }

    static class Second {
        @Idempotent(name = "same", key = "#id")
        void cancel(String id) {}
    }

    @Test
    void refusesTwoMethodsWithOneName() {
        Contexts.inMemory(First.class, Second.class)
                .run(context -> assertThat(Contexts.report(context)).contains("First.place", "Second.cancel"));
    }

    static class Mandatory {
        @Transactional(propagation = Propagation.MANDATORY)
        @Idempotent(name = "n", key = "#id")
        void run(String id) {}
    }

    @Test
    void refusesALeasedMethodThatDemandsItsCallersTransaction() {
        Contexts.on(Contexts.newH2())
                .withPropertyValues("semel.store=memory")
                .withUserConfiguration(Mandatory.class)
                .run(context -> assertThat(Contexts.report(context)).contains("Mandatory.run", "only a SQL store"));
    }

    @Test
    void refusesTwoBeansOfOneClass() {
        Contexts.inMemory()
                .withBean("north", First.class)
                .withBean("south", First.class)
                .run(context -> assertThat(Contexts.report(context)).contains("bean north", "bean south"));
    }

    @Test
    void refusesAMethodThatAJdkProxyDoesNotOffer() {
        Contexts.inMemory(First.class)
                .withPropertyValues("spring.aop.proxy-target-class=false")
                .run(context -> assertThat(Contexts.report(context)).contains("First.place", "none of the interfaces"));
    }

    @Test
    void refusesABeanThatHasNoProxy() {
        Contexts.inMemory()
                .withInitializer(context -> context.getBeanFactory().registerSingleton("bare", new First()))
                .run(context -> assertThat(Contexts.report(context)).contains("First.place", "has no proxy"));
    }

    @Test
    void refusesABeanWhoseOwnProxyWouldBeSkippedByAReplay() {
        ProxyFactory guarded = new ProxyFactory(new Second());
        Contexts.inMemory()
                .withBean("guarded", Object.class, guarded::getProxy)
                .run(context -> assertThat(Contexts.report(context)).contains("Second.cancel", "cannot get inside"));
    }

    @Test
    void explainsThatParameterNamesAreMissing() throws IOException {
        RootBeanDefinition bean = new RootBeanDefinition(withoutParameterNames(Unnamed.class));
        bean.setScope(BeanDefinition.SCOPE_PROTOTYPE);

        Contexts.inMemory()
                .withInitializer(context -> ((BeanDefinitionRegistry) context).registerBeanDefinition("nameless", bean))
                .run(context -> assertThat(Contexts.report(context)).contains("Unnamed.place", "-parameters"));
    }

    /** The class as javac writes it without {@code -parameters}. */
    private static Class<?> withoutParameterNames(Class<?> type) throws IOException {
        ClassWriter copy = new ClassWriter(0);
        new ClassReader(type.getName())
                .accept(
                        new ClassVisitor(SpringAsmInfo.ASM_VERSION, copy) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String name, String descriptor, String signature, String[] thrown) {
                                return new MethodVisitor(
                                        api, super.visitMethod(access, name, descriptor, signature, thrown)) {
                                    @Override
                                    public void visitParameter(String parameter, int flags) {}
                                };
                            }
                        },
                        0);
        return new ClassLoader(type.getClassLoader()) {
            Class<?> define() {
                byte[] bytes = copy.toByteArray();
                return defineClass(type.getName(), bytes, 0, bytes.length);
            }
        }.define();
    }
}
