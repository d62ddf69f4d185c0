"""The kernel decorator: a function that is compiled into each stage that calls it.

Numba would give every function a Python wrapper, optimise it, and make machine code of it, and
then do the last two again in each caller. Leaving all that to the stage saves compile time.

Numba's public `register_jitable` gives the same results and speed. But it takes 60 s of CPU time
to compile the demo, against 42 s, which leaves no room in the minute that a first run may take.
This module uses Numba's private parts instead, so pyproject.toml allows one minor version of it.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core import compiler, registry
from numba.core.codegen import JITCodeLibrary
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing import signature, templates
from numba.extending import lower_builtin

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Let stages and other kernels call `function`. Called from Python, it is plain Python.

    Compiled, it cannot allocate, and a store outside an array is refused. It keeps IEEE arithmetic,
    so that NaN checks work and results do not depend on what the compiler inlines.
    """

    @templates.infer
    class Typing(templates.AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            declared = inspect.signature(function)
            given = declared.bind(*arguments, **keywords).arguments
            kinds = tuple(
                types.unliteral(given.get(name) or self.context.resolve_value_type(each.default))
                for name, each in declared.parameters.items()
            )
            result = _compile(function, kinds).signature.return_type
            return signature(result, *kinds).replace(pysig=declared)

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        compiled = _compile(function, call.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, call, values)

    templates.infer_global(function, types.Function(Typing))
    return function


class StageLibrary(JITCodeLibrary):
    """A stage's code, with that of its kernels."""

    def _optimize_functions(self, module: Any) -> None:
        """Leave it to the passes over the whole module."""
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Run one round of passes. Numba's first round only serves reference counting."""
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":  # a kernel: LLVM may fit it to its callers
                function.linkage = "internal"
        # Most loops have a few turns, which the set-up of a vectorised one would outlast.
        passes, builder = self._codegen._module_pass_manager(
            slp_vectorize=True, loop_vectorize=False
        )
        passes.run(self._final_module, builder)


class _KernelLibrary(StageLibrary):
    """A kernel's code, which is only ever linked into a stage's."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCompiler(compiler.Compiler):
    """Numba's pipeline, without its search for arithmetic on whole arrays, which allocates."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] is not NopythonRewrites]
        pipeline.finalize()
        return [pipeline]


class StageCompiler(_KernelCompiler):
    """The same, with a StageLibrary."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = StageLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


@functools.cache
def _compile(function: Any, kinds: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = True
    flags.no_cpython_wrapper = True
    flags.no_cfunc_wrapper = True
    flags.nrt = False
    flags.error_model = "numpy"
    typing = registry.cpu_target.typing_context
    target = registry.cpu_target.target_context
    library = _KernelLibrary(target.codegen(), function.__qualname__)
    return _KernelCompiler(typing, target, library, kinds, None, flags, {}).compile_extra(function)
