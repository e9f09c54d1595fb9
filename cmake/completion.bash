# shellcheck shell=bash
eval "$(eplc completion bash)"
