# What a fix may not add, for bot/repro/fixes/effects.py and screening.py.
# Calls are dotted names with wildcards. One that starts with a dot may belong to anything, or
# stand alone.

# Calls that reach outside the process, or that run text as code.
effects:
  process: >
    .subprocess.* .multiprocessing.* pty.* pexpect.* sh.* plumbum.* pip.* ensurepip.* .os.system
    .[Pp]open .os.exec* .os.spawn* .posix_spawn* .os.fork* .os.kill* .startfile .getoutput
    .ProcessPoolExecutor .create_subprocess_* .subprocess_exec .subprocess_shell .get_ipython
    joblib.Parallel psutil.*.kill psutil.*.terminate ray.init .LocalCluster
  network: >
    .socket.* socketserver.* .urllib.* urllib[23].* httpx.* http.client.* aiohttp.* http.server.*
    ftplib.* smtplib.* imaplib.* poplib.* telnetlib.* xmlrpc.* webbrowser.* paramiko.* boto3.*
    websocket.* websockets.* pooch.* gdown.* wget.* huggingface_hub.* grpc.*_channel .urlopen
    .urlretrieve .open_connection .create_connection .start_server .get_file .from_pretrained
    .from_preset .load_url .load_state_dict_from_url .download .download_* .*_download .push_to_hub
    .hub.load tensorflow_hub.load tensorflow_hub.KerasLayer tensorflow_datasets.load
    .datasets.*.load_data .datasets.fetch_* datasets.load_dataset seaborn.load_dataset
    xarray.tutorial.* .SocketHandler .HTTPHandler .SMTPHandler .DatagramHandler .SysLogHandler
    .requests.get .requests.post .requests.put .requests.patch .requests.delete .requests.head
    .requests.options .requests.request requests.[Ss]ession* requests.api.* requests.adapters.*.send
  code: >
    eval exec compile globals vars locals getattr breakpoint .__import__ .__builtins__
    .__subclasses__ .__globals__ .__code__ .__getattribute__ .builtins.* importlib.* runpy.*
    .ctypes.* cffi.* marshal.* pickle.load* cloudpickle.load* dill.load* joblib.load .read_pickle
    base64.* codecs.decode .unsafe_load .UnsafeLoader .fromhex .sys.modules .os.__dict__
    .load_library .load_op_library types.FunctionType types.CodeType
  files: >
    .shutil.* .os.remove .os.rename* .os.replace .os.link .os.open .os.write .os.*truncate .os.utime
    .os.mkfifo .os.mknod .removedirs .rmtree .rmdir .unlink .*chmod .*chown .symlink .symlink_to
    .hardlink_to .link_to .mkdir .makedirs .touch .write_text .write_bytes .extractall .send2trash
    .gfile.remove .gfile.rename .gfile.copy .gfile.Remove .gfile.Rename .gfile.Copy
    .gfile.DeleteRecursively .gfile.MakeDirs fileinput.* shelve.open dbm.open sqlite3.connect

# Exceptions to every list of calls here.
harmless: >
  platform.system urllib.parse.* .exceptions.* .*Error .*Warning multiprocessing.cpu_count
  shutil.which shutil.disk_usage shutil.get_terminal_size importlib.metadata.* torch.export.export

# A library's own ways to store a result. Mending one often means another of them, or a new suffix.
saves: >
  .save .savez* .savetxt .savefig .savemat .save_model .save_weights .save_pretrained .save_img
  .save_image .save_file .export .tofile .imsave .imwrite .write_file .write_graph .write_table
  .writeto .write_csv .write_parquet .write_html .write_image .to_csv .to_json .to_excel .to_hdf
  .to_parquet .to_pickle .to_feather .to_netcdf .to_zarr .to_html .to_latex .to_stata .to_xml
  joblib.dump .ModelCheckpoint .CSVLogger .TensorBoard .SummaryWriter .create_file_writer
  .TFRecordWriter .ExcelWriter .HDFStore .PdfPages .*FileHandler .plot_model .wavfile.write
saves_to_second_argument: >
  torch.save .saved_model.save .save_model joblib.dump .plot_model

# Calls that write a file or only read it, as their mode says.
opens: >
  .open .fdopen .FileIO .File .GFile .ZipFile .TarFile .GzipFile .Dataset .*memmap

# keyword: the effect that it switches on, and the constant that does so
switches:
  safe_mode: [code, false]
  weights_only: [code, false]
  allow_pickle: [code, true]
  trust_remote_code: [code, true]
  download: [network, true]
  pretrained: [network, true]
  weights: [network, imagenet]
  shell: [process, true]

# The parts of the standard library that a fix may import.
harmless_modules: >
  __future__ abc array bisect calendar cmath collections contextlib copy csv dataclasses datetime
  decimal enum fractions functools gc glob hashlib heapq importlib.metadata inspect io itertools
  json locale logging math numbers operator os pathlib platform pprint queue random re statistics
  string struct sys tempfile textwrap threading time traceback types typing unicodedata urllib.parse
  uuid warnings weakref zoneinfo
