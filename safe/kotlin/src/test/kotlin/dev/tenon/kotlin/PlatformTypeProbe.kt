@file:OptIn(ExperimentalCompilerApi::class, UnsafeDuringIrConstructionAPI::class)

package dev.tenon.kotlin

import org.jetbrains.kotlin.backend.common.extensions.IrGenerationExtension
import org.jetbrains.kotlin.backend.common.extensions.IrPluginContext
import org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar
import org.jetbrains.kotlin.compiler.plugin.ExperimentalCompilerApi
import org.jetbrains.kotlin.config.CompilerConfiguration
import org.jetbrains.kotlin.ir.declarations.IrClass
import org.jetbrains.kotlin.ir.declarations.IrDeclaration
import org.jetbrains.kotlin.ir.declarations.IrDeclarationWithVisibility
import org.jetbrains.kotlin.ir.declarations.IrFunction
import org.jetbrains.kotlin.ir.declarations.IrModuleFragment
import org.jetbrains.kotlin.ir.declarations.IrProperty
import org.jetbrains.kotlin.ir.symbols.UnsafeDuringIrConstructionAPI
import org.jetbrains.kotlin.ir.types.IrSimpleType
import org.jetbrains.kotlin.ir.types.IrType
import org.jetbrains.kotlin.ir.types.typeOrNull
import org.jetbrains.kotlin.ir.util.hasAnnotation
import org.jetbrains.kotlin.ir.util.isFakeOverride
import org.jetbrains.kotlin.ir.util.kotlinFqName
import org.jetbrains.kotlin.name.ClassId
import org.jetbrains.kotlin.name.FqName

/**
 * A compiler plugin that asks the Kotlin compiler itself how it sees Java classes. Reflection can't: the nullability
 * annotations are not kept at run time.
 */
class PlatformTypeProbe :
    CompilerPluginRegistrar(),
    IrGenerationExtension {
    override val pluginId = "dev.tenon.platform-type-probe"
    override val supportsK2 = true

    override fun ExtensionStorage.registerExtensions(configuration: CompilerConfiguration) =
        IrGenerationExtension.registerExtension(this@PlatformTypeProbe)

    override fun generate(moduleFragment: IrModuleFragment, pluginContext: IrPluginContext) {
        for (name in classes) {
            val found = pluginContext.finderForBuiltins().findClass(ClassId.topLevel(FqName(name)))
            visit(checkNotNull(found) { name }.owner)
        }
    }

    private fun visit(owner: IrClass) {
        for (member in owner.declarations.filter(::isOwnApi)) {
            when (member) {
                is IrClass -> visit(member)
                is IrFunction -> note(owner, "${member.name}", member.parameters.map { it.type } + member.returnType)
                is IrProperty -> note(owner, "${member.name}", listOfNotNull(member.backingField?.type))
            }
        }
    }

    private fun isOwnApi(member: IrDeclaration) =
        member is IrDeclarationWithVisibility && member.visibility.isPublicAPI && !member.isFakeOverride

    private fun note(owner: IrClass, member: String, types: List<IrType>) {
        (if (types.any(::isPlatform)) unsound else sound) += "${owner.kotlinFqName}.$member"
    }

    private fun isPlatform(type: IrType): Boolean = type.hasAnnotation(FLEXIBLE) ||
        (type is IrSimpleType && type.arguments.mapNotNull { it.typeOrNull }.any(::isPlatform))

    /** The compiler makes its own instance, so the question and the answer pass through here. */
    companion object {
        private val FLEXIBLE = FqName("kotlin.internal.ir.FlexibleNullability")

        var classes = listOf<String>()
        val sound = mutableSetOf<String>()
        val unsound = mutableSetOf<String>()
    }
}
