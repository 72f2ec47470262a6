#!/usr/bin/env bash
# Compares this binding's prototypes, struct layouts and constants with TensorFlow's real headers.
#
#     check-headers.sh .../site-packages/tensorflow/include [MORE_INCLUDE_DIRECTORIES]
#
# A conda environment keeps Abseil and protobuf apart, in its own include directory.
set -euo pipefail
: "${1:?Give the include directory of a TensorFlow 2.18 for Python}"
here=$(cd "$(dirname "$0")" && pwd)
ours=$here/src/main/cpp
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

real_headers() {
  for header in c/c_api.h c/c_api_experimental.h c/eager/c_api.h c/eager/c_api_experimental.h c/kernels.h c/ops.h \
    c/tf_tstring.h core/graph/graph.h core/util/util.h core/util/work_sharder.h core/framework/device_factory.h \
    core/framework/device.h core/platform/denormal.h core/platform/threadpool.h core/platform/threadpool_interface.h; do
    echo "#include \"tensorflow/$header\""
  done
}

# A program that prints the size and alignment of each struct and enum, and the offset and size of each field.
layouts() {
  echo '#include <cstdio>'
  echo 'using tensorflow::InputTensor;'
  echo 'int main() {'
  echo 'using Workers = tensorflow::DeviceBase::CpuWorkerThreads;'
  echo 'printf("workers %zu %zu\n", offsetof(Workers, num_threads), offsetof(Workers, workers));'
  for type in thread::ThreadPool thread::ThreadPoolInterface port::ScopedFlushDenormal port::ScopedDontFlushDenormal; do
    echo "printf(\"$type %zu\\n\", sizeof(tsl::$type));"
  done
  # The first word of a pointer to a virtual function is its offset in the table.
  for method in Schedule ScheduleWithHint Cancel NumThreads CurrentThreadId; do
    echo "{ auto m = &Eigen::ThreadPoolInterface::$method; printf(\"$method %zu\\n\", *(size_t*) &m); }"
  done
  awk '
    /^(struct|enum) [A-Za-z_]+ [{:]/ {
      type = $2; inside = $1 == "struct" && type != "TF_TString"
      printf "printf(\"%s %%zu %%zu\\n\", sizeof(%s), alignof(%s));\n", type, type, type
    }
    /^}/ { inside = 0 }
    inside && /^  [^ ].*;$/ && (!/\(/ || /\(\*/) && !/}/ {
      field = $NF; if (match($0, /\(\*[a-z_]+/)) field = substr($0, RSTART + 2, RLENGTH - 2); sub(";", "", field)
      printf "printf(\"%s.%s %%zu %%zu\\n\", offsetof(%s, %s), sizeof(%s::%s));\n", type, field, type, field, type, field
    }' "$ours/c_types.h"
  echo '}'
}

functions=$(grep -oE '\b(TFE?_|IsMKL|[GS]etPerThread)\w+\(' "$ours/c_functions.h" | tr -d '(')
constants=$(grep -rhoE '\bTFE?_[A-Z0-9_]+ = [0-9]+' "$here/src/main")

{
  real_headers
  # Our functions are declared under other names, and each real one must fit a pointer of our type.
  for name in $functions; do echo "#define $name ours_$name"; done
  echo "#include \"$ours/c_functions.h\""
  for name in $functions; do
    echo "#undef $name"
    echo "namespace tensorflow { static_assert(sizeof(static_cast<decltype(&ours_$name)>(&$name))); }"
  done
  sed -E 's/(.*) = (.*)/static_assert(\1 == \2);/' <<<"$constants"
  echo 'using Input = tensorflow::InputTensor;'
  echo 'uint64_t (Input::Hash::*hash)(const Input&) const;'
  echo 'static_assert(std::is_same_v<decltype(hash), decltype(&Input::Hash::operator())>);'
  layouts
} >"$work/real.cpp"
{
  echo "#include \"$ours/c_types.h\""
  echo "#include \"$ours/cpp_classes.h\""
  layouts
} >"$work/ours.cpp"

for side in real ours; do
  # The real headers' inline functions refer to the libraries, and none of them is called.
  "${CXX:-g++}" -std=c++17 -w "${@/#/-I}" -ffunction-sections -fdata-sections -Wl,--gc-sections \
    -Wl,--unresolved-symbols=ignore-all -o "$work/$side" "$work/$side.cpp"
  "$work/$side" >"$work/$side.txt"
done
diff "$work/real.txt" "$work/ours.txt"
echo "$(wc -w <<<"$functions") prototypes, $(sort -u <<<"$constants" | wc -l) constants and" \
  "$(wc -l <"$work/ours.txt") sizes and offsets match the headers."
