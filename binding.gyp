# For `node-gyp rebuild`. It has no sources: it runs the CMake build that CMakeLists.txt describes.
{
  "targets": [
    {
      "target_name": "residprobe",
      "type": "none",
      "actions": [
        {
          "action_name": "cmake",
          "inputs": ["CMakeLists.txt"],
          # Never written, so the action always runs. The script knows what is out of date.
          "outputs": ["<(INTERMEDIATE_DIR)/always"],
          "action": ["node", "<(module_root_dir)/scripts/build.js"]
        }
      ]
    }
  ]
}
