"""python make_operator_traits.py > operator-traits.txt: the table behind OperatorTrait.java.

Run it with the PyTorch release that Tenon's libtorch belongs to.

PyTorch requires an operator that has a kernel of its own to declare every alias in its schema, because autograd depends
on that. A composite operator may return an argument, or a view of one, without declaring it.
"""

import re
from collections import defaultdict

import torch

NAMESPACES = {"aten", "quantized", "_quantized", "mkldnn", "mkl", "onednn", "prepacked"}

# Operators with a kernel whose result can nevertheless share memory with an argument.
UNDECLARED_ALIASES = re.compile(
    r".*(sparse|nested|coalesce|_to_dense|mkldnn_|to_mkldnn|_unsafe_view|unsafe_split|lift|dequantize|dropout|_copy_from"
    r"|_pin_memory|_pack_padded|_lazy_clone|_resize_output|_functional_|_test_|_foobar|lu_unpack|q_per_channel"
    r"|_make_per_|prepack|unpack|_reorder_|::set$|::resize).*"
)

# Composite and interpreter operators that end in a kernel that allocates, for every argument.
ALLOCATING_COMPOSITES = """
    __and__ __or__ __xor__ __interpolate __upsample __upsample_bilinear __upsample_nearest _batch_norm_impl_index
    _convolution_mode _dim_arange _fused_rms_norm _list_to_tensor _pad_circular _pad_enum
    _scaled_dot_product_attention_math _shape_as_tensor _weight_norm absolute adaptive_avg_pool1d adaptive_avg_pool2d
    adaptive_avg_pool3d adaptive_max_pool1d arccos arccosh arcsin arcsinh arctan arctan2 arctanh argsort argwhere
    avg_pool1d batch_norm bilinear cdist clip column_stack concat concatenate conv1d conv2d conv3d conv_transpose1d
    conv_transpose2d conv_transpose3d cosine_similarity cross cross_entropy_loss det diag diagflat divide dstack
    embedding_bag fake_quantize_per_channel_affine fake_quantize_per_tensor_affine fft_fft fft_fft2 fft_fftshift
    fft_hfft fft_ifft fft_ifft2 fft_ifftshift fft_ihfft fft_irfft fft_irfft2 fft_rfft fft_rfft2 fix fliplr flipud
    float_power frobenius_norm ger greater greater_equal grid_sampler group_norm gru gru_cell hstack inner instance_norm
    inverse isclose isfinite isreal istft kl_div kron l1_loss layer_norm ldexp less less_equal linalg_cholesky
    linalg_det linalg_inv linalg_matmul linalg_matrix_norm linalg_norm linalg_solve linalg_vecdot linear log_sigmoid
    log_softmax logdet lstm lstm_cell matmul max_pool1d max_pool1d_with_indices max_pool2d max_pool3d msort multiply
    nanmean negative nll_loss nll_loss_nd nonzero_numpy not_equal one_hot outer pad pad_sequence pairwise_distance pdist
    prelu quantile relu6 rms_norm rnn_relu rnn_relu_cell rnn_tanh rnn_tanh_cell row_stack rrelu
    scaled_dot_product_attention selu softmax special_erf special_erfc special_expit special_expm1 special_log1p
    special_log_softmax special_logit special_logsumexp special_ndtr special_sinc special_softmax special_xlogy square
    stft subtract take_along_dim tensor tensordot tile true_divide vstack quantized_lstm quantized_gru
""".split()


def find_traits() -> dict[str, set[str]]:
    traits: dict[str, set[str]] = defaultdict(set)
    for full_name in torch._C._dispatch_get_all_op_names():
        name, _, overload = full_name.partition(".")
        namespace, base_name = name.split("::")
        if namespace not in NAMESPACES or "backward" in base_name:
            continue
        operator = getattr(getattr(getattr(torch.ops, namespace), base_name), overload or "default")
        schema = operator._schema
        if torch.Tag.nondeterministic_seeded in operator.tags:
            traits[name].add("RANDOM")
        if torch.Tag.pointwise in operator.tags:
            traits[name].add("POINTWISE")
        if (
            any("Tensor" in str(result.type) for result in schema.returns)
            and not any(argument.alias_info for argument in schema.arguments)
            and not torch._C._dispatch_has_kernel_for_dispatch_key(full_name, "CompositeImplicitAutograd")
            and not UNDECLARED_ALIASES.fullmatch(name)
        ):
            traits[name].add("ALLOCATING")
    for base_name in ALLOCATING_COMPOSITES:
        assert torch._C._jit_get_schemas_for_operator(f"aten::{base_name}"), base_name
        traits[f"aten::{base_name}"].add("ALLOCATING")
    return traits


if __name__ == "__main__":
    print(f"# Written by src/main/python/make_operator_traits.py with PyTorch {torch.__version__}.")
    for operator_name, operator_traits in sorted(find_traits().items()):
        print(operator_name, *sorted(operator_traits))
